#include "services/address.h"

#include <regex>

#include "ensig/text/line_reader.h"

namespace ensig {

absl::StatusOr<Address> ParseAddress(std::string_view flag, const std::string& text) {
  static const std::regex kAddress(R"((?:([\w.-]{1,253})|\[([\w:.%]{2,60})\]):(\d{1,5}))");
  static const std::regex kLoopback(R"(localhost|127(\.(1?\d?\d|2[0-4]\d|25[0-5])){3}|::1)");
  std::smatch parts;
  if (!std::regex_match(text, parts, kAddress) || parts[1] == "unix" ||
      parts[1] == "unix-abstract") {
    return BadInput("{} takes a host and a port, such as 127.0.0.1:7464, not {}", flag,
                    Quoted(text));
  }
  Address address{.host = parts[1].str() + parts[2].str(), .port = std::stoi(parts[3])};
  address.is_loopback = std::regex_match(address.host, kLoopback);
  ENSIG_RETURN_IF_ERROR(CheckRange("the port", address.port, 0, 65535));
  return address;
}

absl::StatusOr<std::string> ReadPem(const std::string& path) {
  std::string text;
  if (path.empty()) return text;
  ENSIG_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open({path, path}, "PEM text"));
  while (lines.Next()) text.append(lines.line()).append("\n");
  ENSIG_RETURN_IF_ERROR(lines.status());
  if (text.find("-----BEGIN ") == std::string::npos)
    return BadInput("{} is not in PEM format", path);
  return text;
}

}  // namespace ensig
