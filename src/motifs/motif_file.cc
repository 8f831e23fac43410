#include <algorithm>
#include <filesystem>
#include <numeric>
#include <utility>

#include "absl/strings/str_split.h"
#include "ensig/motifs/motif.h"
#include "ensig/runtime/limits.h"
#include "ensig/sequence/bases.h"
#include "ensig/text/table_reader.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

constexpr std::string_view kExpected = "motifs in MEME or JASPAR format";

// A line as it was before a spreadsheet quoted, delimited and padded it. A comma delimits where
// nothing else does, and is otherwise a decimal mark.
std::string WithoutCells(std::string_view text) {
  std::string line(Trimmed(text.substr(0, text.find_last_not_of(",;\" \t") + 1)));
  std::erase(line, '"');
  std::ranges::replace(line, line.find_first_of("; \t") == std::string::npos ? ',' : ';', '\t');
  return line;
}

// Collects the rows of numbers under each motif's heading: a row a position in MEME, and a row a
// base in JASPAR.
class MotifParser {
 public:
  explicit MotifParser(LineReader& lines) : lines_(lines) {}

  absl::StatusOr<std::vector<Motif>> Parse() {
    while (lines_.Next()) ENSIG_RETURN_IF_ERROR(Take(WithoutCells(lines_.line())));
    ENSIG_RETURN_IF_ERROR(lines_.status());
    ENSIG_RETURN_IF_ERROR(Close());
    if (motifs_.empty()) {
      return BadInput("{}: expected {}, but found none", lines_.name(), kExpected);
    }
    return std::move(motifs_);
  }

 private:
  absl::Status Take(const std::string& line) {
    const bool is_heading = line.starts_with('>') || line.starts_with("MOTIF");
    std::vector<std::string> words =
        absl::StrSplit(line, absl::ByAnyChar(is_heading ? " \t>" : " \t[]|="), absl::SkipEmpty());
    if (is_heading) {
      ENSIG_RETURN_IF_ERROR(Close());
      is_meme_ = line[0] != '>';
      if (is_meme_) words.erase(words.begin());
      words.resize(2);
      open_ = Motif{PlainText(words[0].substr(0, 200)), PlainText(words[1].substr(0, 200))};
      in_matrix_ = !is_meme_;
      return absl::OkStatus();
    }
    if (words.empty() || line[0] == '#') return absl::OkStatus();
    if (words[0] == "MEME") {
      ENSIG_RETURN_IF_ERROR(Close());
      is_meme_ = true;
      in_matrix_ = false;
    }
    if (is_meme_ && !ParseNumber(words[0])) {
      in_matrix_ = open_ && words[0] == "letter-probability";
      const auto value = [&](const char* key) {
        const auto at = std::ranges::find(words, key);
        return at != words.end() && at + 1 != words.end() ? ParseNumber(at[1]).value_or(0) : 0;
      };
      if (in_matrix_ && value("nsites") > 0) open_->sites = value("nsites");
      if (in_matrix_) stated_width_ = value("w");
      return absl::OkStatus();
    }
    if (is_meme_ && !in_matrix_) return absl::OkStatus();
    if (!open_) open_ = Motif{std::filesystem::path(lines_.name()).stem()};
    if (!is_meme_ && rows_.size() < 4 && words[0].size() == 1 &&
        BaseCode(words[0][0]) == rows_.size()) {
      words.erase(words.begin());
    }
    std::vector<double>& row = rows_.emplace_back();
    for (const std::string& word : words) row.push_back(ParseNumber(word).value_or(-1));
    if (row.empty() || std::ranges::min(row) < 0 ||
        row.size() != (is_meme_ ? 4 : rows_[0].size())) {
      return lines_.Error("expected {}, with counts for A, C, G and T, but found {}", kExpected,
                          Quoted(line));
    }
    return rows_.size() <= kMaxMotifLength ? absl::OkStatus() : Close();
  }

  absl::Status Close() {
    if (!open_) return absl::OkStatus();
    Motif motif = *std::exchange(open_, std::nullopt);
    const auto rows = std::exchange(rows_, {});
    const size_t width = is_meme_ || rows.empty() ? rows.size() : rows[0].size();
    const double stated = std::exchange(stated_width_, 0);
    if (width == 0 || width > kMaxMotifLength || (!is_meme_ && rows.size() != 4) ||
        (stated > 0 && stated != width)) {
      return lines_.Error(
          "the motif {} before this needs a whole matrix of four bases and 1 to {} positions",
          Quoted(motif.id), kMaxMotifLength);
    }
    for (size_t at = 0; at < width; ++at) {
      auto& column = motif.columns.emplace_back();
      for (int base = 0; base < 4; ++base) {
        column[base] = is_meme_ ? rows[at][base] : rows[base][at];
      }
      const double total = std::accumulate(column.begin(), column.end(), 0.0);
      if (total <= 0 || total > 1e15) {
        return lines_.Error("the motif {} before this has a position without counts",
                            Quoted(motif.id));
      }
      for (double& share : column) share /= total;
      if (!is_meme_ && total > 1.5) motif.sites = at == 0 ? total : std::max(motif.sites, total);
    }
    motifs_.push_back(std::move(motif));
    return motifs_.size() <= kMaxMotifs
               ? absl::OkStatus()
               : lines_.Error("more motifs than the limit of {}", kMaxMotifs);
  }

  LineReader& lines_;
  std::vector<Motif> motifs_;
  std::optional<Motif> open_;
  std::vector<std::vector<double>> rows_;
  double stated_width_ = 0;
  bool is_meme_ = false;
  bool in_matrix_ = false;
};

}  // namespace

absl::StatusOr<std::vector<Motif>> ReadMotifs(const Source& source) {
  ENSIG_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(source, kExpected));
  return MotifParser(lines).Parse();
}

}  // namespace ensig
