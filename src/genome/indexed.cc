#include "ensig/genome/indexed.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "ensig/genome/genome.h"
#include "ensig/runtime/limits.h"
#include "ensig/text/seekable_text.h"
#include "ensig/text/table_writer.h"

// htslib's faidx trusts its index, and so gives wrong bases once the genome has been replaced. Here
// an index is used only if the file has each header where the index says, and nothing else between
// its sequences.
namespace ensig {
namespace {

// Many lookups out of order would decompress a genome many times over. Giving up at this share
// costs at most about half as much again as reading it whole from the start.
constexpr double kMostRepeated = 1.0 / 8;
constexpr int64_t kMaxHeaderBytes = int64_t{1} << 16;

// Where one sequence's bases are in the text.
struct Layout {
  int64_t offset = 0;
  int64_t line_bases = 0;
  int64_t line_bytes = 0;

  int64_t ByteOf(int64_t base) const {
    return offset + base / line_bases * line_bytes + base % line_bases;
  }
};

struct IndexRow {
  std::string name;
  int64_t length = 0;
  Layout layout;
};

std::optional<IndexRow> ParseRow(std::string_view line) {
  const std::vector<std::string> cells =
      absl::StrSplit(absl::string_view(line.data(), line.size()), absl::MaxSplits('\t', 4));
  std::array<int64_t, 4> numbers{};
  if (cells.size() != 1 + numbers.size()) return std::nullopt;
  for (size_t at = 0; at < numbers.size(); ++at) {
    int64_t& number = numbers[at];
    if (!absl::SimpleAtoi(cells[at + 1], &number) || number <= 0 || number > 3 * kMaxGenomeBases) {
      return std::nullopt;
    }
  }
  const auto [length, offset, line_bases, line_bytes] = numbers;
  if (line_bytes < line_bases || line_bytes > line_bases + 2) return std::nullopt;
  return IndexRow{cells[0], length, {offset, line_bases, line_bytes}};
}

class IndexedGenome final : public Assembly {
 public:
  IndexedGenome(const Source& source, std::unique_ptr<SeekableText> text, int64_t memory_bytes,
                const Context& context)
      : Assembly(source.name),
        source_(source),
        memory_bytes_(memory_bytes),
        context_(context.Alone()),
        text_(std::move(text)) {}

  // Whether the index describes this file, which is within the limits.
  bool TakeIndex(LineReader index) {
    int64_t end = 0;
    while (index.Next()) {
      const std::optional<IndexRow> row = ParseRow(index.line());
      if (!row || !CheckNew(row->name).ok() || !HasHeader(end, *row)) return false;
      Add(row->name, row->length);
      layouts_.push_back(row->layout);
      end = row->layout.ByteOf(row->length - 1) + 1;
      bases_ += row->length;
      if (bases_ > kMaxGenomeBases || end > source_.max_text_bytes.value_or(end) ||
          context_.stopped())
        return false;
    }
    if (!index.status().ok() || layouts_.empty()) return false;
    const std::optional<std::string> rest = text_->Read(end - 1, kMaxHeaderBytes);
    return rest && std::ssize(*rest) < kMaxHeaderBytes && Trimmed(*rest).size() == 1 &&
           Trimmed(*rest).front() == rest->front();
  }

  absl::StatusOr<std::string> Fetch(const Chromosome& chromosome, int64_t start,
                                    int64_t end) const override {
    const size_t number = &chromosome - chromosomes().data();
    if (!whole_ && text_->repeated_share() > kMostRepeated && bases_ / 2 <= memory_bytes_) {
      ENSIG_ASSIGN_OR_RETURN(whole_, Genome::Read(source_, memory_bytes_, context_));
    }
    if (whole_) {
      const Chromosome* same = whole_->Find(chromosome.name());
      if (same != nullptr && same->length() == chromosome.length())
        return whole_->Bases(*same, start, end);
      return Misfit(chromosome, start, kNotAsIndexed);
    }
    std::string bases;
    if (start == end) return bases;
    const int64_t from = layouts_[number].ByteOf(start);
    const std::string text =
        text_->Read(from, layouts_[number].ByteOf(end - 1) + 1 - from).value_or("");
    bases.reserve(end - start);
    for (const absl::string_view line : absl::StrSplit(text, '\n')) {
      const absl::Status dna = AppendDna(Trimmed({line.data(), line.size()}), bases);
      if (!dna.ok()) return Misfit(chromosome, start, std::string(dna.message()));
    }
    if (std::ssize(bases) != end - start) return Misfit(chromosome, start, kNotAsIndexed);
    return bases;
  }

 private:
  // Whether the text from `from` to the row's first base is its header alone.
  bool HasHeader(int64_t from, const IndexRow& row) const {
    const int64_t size = row.layout.offset - from;
    if (size <= 0 || size > kMaxHeaderBytes || std::ssize(row.name) > kMaxNameBytes) return false;
    const std::string gap = text_->Read(from, size).value_or("");
    const std::string_view header = Trimmed(gap);
    return header.starts_with('>') && header.find_first_of("\r\n") == std::string_view::npos &&
           (from == 0 || gap.front() == '\n' || gap.front() == '\r') && gap.back() == '\n' &&
           NameInHeader(header) == row.name && PlainText(row.name) == row.name;
  }

  absl::Status Misfit(const Chromosome& chromosome, int64_t start, std::string_view cause) const {
    return BadInput("{}, {} from base {}: {}. Delete its index to have the whole file checked",
                    name(), Quoted(chromosome.name()), start + 1, cause);
  }

  static constexpr std::string_view kNotAsIndexed = "damaged, or not as its index says";

  Source source_;
  int64_t memory_bytes_;
  Context context_;
  std::unique_ptr<SeekableText> text_;
  std::vector<Layout> layouts_;
  int64_t bases_ = 0;
  mutable std::optional<Genome> whole_;
};

// Null unless the genome has an index that fits it.
std::unique_ptr<Assembly> OpenIndexed(const Source& source, int64_t memory_bytes,
                                      const Context& context) {
  constexpr int64_t kMaxIndexBytes = int64_t{1} << 28;
  const Source index{source.path + ".fai", source.name, kMaxIndexBytes};
  std::error_code error;
  if (!std::filesystem::is_regular_file(index.path, error)) return nullptr;
  absl::StatusOr<LineReader> rows = LineReader::Open(index, "an index");
  std::unique_ptr<SeekableText> text = SeekableText::Open(source);
  if (!rows.ok() || !text) return nullptr;
  auto genome = std::make_unique<IndexedGenome>(source, std::move(text), memory_bytes, context);
  return genome->TakeIndex(*std::move(rows)) ? std::move(genome) : nullptr;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Assembly>> OpenAssembly(const Source& source, int64_t memory_bytes,
                                                       const Context& context) {
  if (auto indexed = OpenIndexed(source, memory_bytes, context)) return indexed;
  ENSIG_ASSIGN_OR_RETURN(Genome whole, Genome::Read(source, memory_bytes, context));
  return std::make_unique<Genome>(std::move(whole));
}

}  // namespace ensig
