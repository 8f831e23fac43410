#include "ensig/sequence/variant_reader.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "ensig/runtime/limits.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

constexpr std::string_view kExpected = "VCF, or a table of 'chrom', 'pos' and two alleles";
constexpr size_t kMaxRowBytes = 100'000;

std::string Allele(std::string_view cell) {
  const std::string allele = PlainText(cell);
  const std::string upper = absl::AsciiStrToUpper(allele);
  return upper.find_first_not_of("ACGTN") == std::string::npos ? upper : allele;
}

}  // namespace

VariantReader::Columns VariantReader::NamedColumns(const Cells& header) {
  return {
      .chromosome = FindColumn(header, {"chrom", "chr", "chromosome", "chrid", "seqnames"}),
      .position =
          FindColumn(header, {"pos", "position", "bp", "basepairlocation", "genpos", "chrpos"}),
      .id = FindColumn(header, {"id", "rsid", "snp", "variantid", "markername", "snpid"}),
      .ref = FindColumn(
          header, {"ref", "otherallele", "noneffectallele", "nea", "a2", "allele0", "allele2"}),
      .alt = FindColumn(header, {"alt", "effectallele", "ea", "a1", "allele1"}),
  };
}

VariantReader::VariantReader(TableReader table)
    : table_(std::move(table)), columns_(NamedColumns(table_.header())) {
  if (!columns_.complete()) {
    columns_ =
        table_.cells().size() == 4 ? Columns{0, 1, std::nullopt, 2, 3} : Columns{0, 1, 2, 3, 4};
  }
  knows_ref_ =
      columns_.ref == 3 && columns_.alt == 4 &&
      (table_.header().empty() ? table_.cells().size() >= 8 : table_.header()[0] == "CHROM");
  // A VCF's genotypes can be nearly all of it.
  if (knows_ref_ && table_.header().size() > 9 && table_.header()[8] == "FORMAT")
    table_.ReadOnlyFirst(8);
}

absl::StatusOr<VariantReader> VariantReader::Open(const Source& source) {
  ENSIG_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(source, kExpected));
  const auto is_header = [](const Cells& cells) { return NamedColumns(cells).complete(); };
  ENSIG_ASSIGN_OR_RETURN(TableReader table,
                         TableReader::Open(std::move(lines), {kExpected, is_header, 1}));
  VariantReader reader(std::move(table));
  const std::string_view ref = reader.table_.cell(reader.columns_.ref);
  if (!is_header(reader.table_.header()) &&
      (ref.empty() || ref.find_first_not_of("ACGTNacgtn") != std::string_view::npos)) {
    return reader.table_.lines().Error("expected {}, but found {}", kExpected,
                                       Quoted(reader.table_.lines().line()));
  }
  return reader;
}

absl::StatusOr<std::vector<Variant>> VariantReader::Read(int64_t count) {
  std::vector<Variant> variants;
  for (size_t bytes = 0;
       std::ssize(variants) < count && bytes < 100 * static_cast<size_t>(count) && table_.Next();) {
    const std::optional<int64_t> position = ParseWholeNumber(table_.cell(columns_.position));
    if (!position || *position < 0 || *position > kMaxGenomeBases) {
      return table_.lines().Error("the position must be a whole number with all its digits, not {}",
                                  Quoted(table_.cell(columns_.position)));
    }
    const std::string_view alts = table_.cell(columns_.alt);
    const std::string_view id = table_.cell(columns_.id);
    Variant variant{PlainText(table_.cell(columns_.chromosome)), *position,
                    id.empty() ? "." : PlainText(id), Allele(table_.cell(columns_.ref))};
    if (variant.ref.empty() || alts.empty()) {
      return table_.lines().Error("expected two alleles in {}", Quoted(table_.lines().line()));
    }
    size_t row_bytes = 0;
    for (const absl::string_view alt :
         absl::StrSplit(absl::string_view(alts.data(), alts.size()), ',')) {
      variant.alt = Allele({alt.data(), alt.size()});
      row_bytes +=
          variant.chromosome.size() + variant.id.size() + variant.ref.size() + variant.alt.size();
      if (row_bytes > kMaxRowBytes) {
        return table_.lines().Error("the names and alleles of a row are over the limit of {} bytes",
                                    kMaxRowBytes);
      }
      variants.push_back(variant);
    }
    bytes += row_bytes;
  }
  ENSIG_RETURN_IF_ERROR(table_.status());
  return variants;
}

}  // namespace ensig
