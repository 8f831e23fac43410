#include "ensig/sequence/fasta.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "ensig/runtime/limits.h"
#include "ensig/sequence/bases.h"
#include "ensig/text/table_writer.h"

namespace ensig {

absl::StatusOr<bool> StartsFasta(LineReader& lines) {
  while (lines.Next()) {
    const std::string_view line = Trimmed(lines.line());
    if (line.empty() || line.starts_with("; ")) continue;
    lines.Unread();
    if (line.starts_with('@')) {
      return lines.Error("expected FASTA or a table, but found FASTQ or SAM; convert it to FASTA");
    }
    return line.starts_with('>');
  }
  ENSIG_RETURN_IF_ERROR(lines.status());
  return false;
}

std::string_view NameInHeader(std::string_view line) {
  const std::string_view header = Trimmed(Trimmed(line).substr(1));
  return header.substr(0, header.find_first_of(" \t"));
}

bool FastaReader::Next() {
  if (!status_.ok() || !lines_.Next()) return false;
  const std::string_view name = NameInHeader(lines_.line());
  if (std::ssize(name) > kMaxNameBytes) {
    status_ =
        lines_.Error("a name of {} bytes is over the limit of {}", name.size(), kMaxNameBytes);
    return false;
  }
  name_ = PlainText(name);
  return true;
}

bool FastaReader::ReadBases(std::string& bases, size_t enough) {
  while (bases.size() < enough) {
    if (!lines_.Next()) return false;
    const std::string_view line = lines_.line();
    if (line.empty()) continue;
    if (line.front() < 'A' && Trimmed(line).starts_with('>')) {
      lines_.Unread();
      return false;
    }
    if (line.front() == ';') continue;
    if (const absl::Status dna = AppendDna(line, bases); !dna.ok()) {
      status_ = lines_.Error("{}", std::string(dna.message()));
      return false;
    }
  }
  return true;
}

absl::Status AppendDna(std::string_view text, std::string& bases) {
  const size_t bad = AppendBases(text, bases);
  if (bad == std::string::npos) return absl::OkStatus();
  std::string_view hint;
  if (absl::ascii_isalpha(text[bad]) || text[bad] == '*') hint = "; this looks like protein";
  if (text[bad] == '>') hint = "; were files joined without a line break?";
  return BadInput("expected DNA, but found {} in {}{}", Quoted(text.substr(bad, 1)), Quoted(text),
                  hint);
}

std::string FastaText(const Record& record) {
  return absl::StrCat(">", record.id, "\n", record.bases, "\n");
}

}  // namespace ensig
