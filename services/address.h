#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace ensig {

struct Address {
  std::string host;  // Without brackets.
  int port = 0;
  bool is_loopback = false;
};

// HOST:PORT or [IPV6]:PORT, as `flag` gave it.
absl::StatusOr<Address> ParseAddress(std::string_view flag, const std::string& text);

// The text of a certificate or a key. Empty for an empty path.
absl::StatusOr<std::string> ReadPem(const std::string& path);

}  // namespace ensig
