#include "ensig/features/feature_set.h"

#include <algorithm>
#include <filesystem>
#include <regex>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "ensig/features/gapped_kernel.h"
#include "ensig/features/lmers.h"
#include "ensig/runtime/limits.h"
#include "ensig/sequence/bases.h"

namespace ensig {
namespace {

void AddFeature(v1::FeatureSet& set, const std::string& name,
                std::initializer_list<std::string> motifs) {
  v1::Feature& feature = *set.add_features();
  feature.set_name(name);
  feature.mutable_motifs()->Add(motifs.begin(), motifs.end());
  set.set_span(std::max(set.span(), static_cast<int>(motifs.begin()->size())));
}

void AddBothStrands(v1::FeatureSet& set, const std::string& motif) {
  const std::string reverse = ReverseComplement(motif);
  if (motif == reverse) {
    AddFeature(set, motif, {motif});
  } else {
    AddFeature(set, motif + "/" + reverse, {motif, reverse});
  }
}

void AddKmers(v1::FeatureSet& set, int length, bool stranded) {
  for (uint32_t index = 0; index < 1U << (2 * length); ++index) {
    const std::string kmer = LmerAt(index, length);
    if (stranded) {
      AddFeature(set, kmer, {kmer});
    } else if (kmer <= ReverseComplement(kmer)) {
      AddBothStrands(set, kmer);
    }
  }
}

v1::FeatureSet EmptySet(const std::string& name, v1::Divisor divisor) {
  v1::FeatureSet set;
  set.set_name(name);
  set.set_divisor(divisor);
  return set;
}

v1::FeatureSet Tels346() {
  v1::FeatureSet set = EmptySet("tels346", v1::DIVISOR_BASES);
  AddKmers(set, 1, /*stranded=*/true);
  for (int a = 0; a < 4; ++a) {
    for (int b = a + 1; b < 4; ++b) {
      const std::string first(1, kBaseLetters[a]);
      const std::string second(1, kBaseLetters[b]);
      AddFeature(set, fmt::format("{}+{}", first, second), {first, second});
    }
  }
  for (int length = 2; length <= 4; ++length) AddKmers(set, length, /*stranded=*/true);
  return set;
}

void AddMeasure(v1::FeatureSet& set, const std::string& name, v1::Measure measure) {
  v1::Feature& feature = *set.add_features();
  feature.set_name(name);
  feature.set_measure(measure);
}

v1::FeatureSet DeepLike() {
  v1::FeatureSet set = Tels346();
  set.set_name("deep-like");
  AddMeasure(set, "length", v1::MEASURE_LENGTH);
  AddMeasure(set, "log_length", v1::MEASURE_LOG_LENGTH);
  AddMeasure(set, "cpg_count", v1::MEASURE_CPG_COUNT);
  AddMeasure(set, "cpg_ratio", v1::MEASURE_CPG_RATIO);
  AddMeasure(set, "cpg_island", v1::MEASURE_CPG_ISLAND);
  return set;
}

v1::FeatureSet YanezLike() {
  v1::FeatureSet set = EmptySet("yanez-like", v1::DIVISOR_WINDOWS);
  for (const char* motif : {"CACACA", "GAGAGA", "TGASTCA"}) AddBothStrands(set, motif);
  return set;
}

bool IsMotif(const std::string& motif) {
  return !motif.empty() && motif.size() <= kMaxMotifLength &&
         std::ranges::all_of(motif, IupacBases);
}

}  // namespace

bool IsFeatureSetName(const std::string& text) {
  return text == "tels346" || text == "deep-like" || text == "yanez-like" || text == "lee-like" ||
         text == "signature" || text.starts_with("kmers:");
}

absl::StatusOr<v1::FeatureSet> NamedFeatures(const std::string& name) {
  if (name == "tels346") return Tels346();
  if (name == "deep-like") return DeepLike();
  if (name == "yanez-like") return YanezLike();
  static const std::regex kKmers(R"(kmers:(\d\d?)(?:-(\d\d?))?(:stranded)?)");
  std::smatch parts;
  if (!std::regex_match(name, parts, kKmers)) {
    return BadInput(
        "--features takes kmers:K or kmers:K-L (perhaps with :stranded), tels346, deep-like, "
        "yanez-like, a file, or where models are fitted signature or lee-like, not {}",
        Quoted(name));
  }
  const int shortest = std::stoi(parts[1]);
  const int longest = parts[2].matched ? std::stoi(parts[2]) : shortest;
  ENSIG_RETURN_IF_ERROR(CheckRange("the k-mer length", longest, 1, kMaxKmerLength));
  ENSIG_RETURN_IF_ERROR(CheckRange("the shorter k-mer length", shortest, 1, longest));
  v1::FeatureSet set = EmptySet(name, v1::DIVISOR_WINDOWS);
  for (int length = shortest; length <= longest; ++length) AddKmers(set, length, parts[3].matched);
  return set;
}

absl::StatusOr<v1::FeatureSet> ReadMotifFeatures(const Source& source) {
  ENSIG_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(source, "IUPAC motifs, one a line"));
  v1::FeatureSet set = EmptySet(std::filesystem::path(source.name).filename(), v1::DIVISOR_WINDOWS);
  const absl::flat_hash_set<std::string> headings = {"MOTIF", "MOTIFS", "KMER", "X", "V1"};
  absl::flat_hash_set<std::string> seen;
  while (lines.Next()) {
    std::string line = absl::AsciiStrToUpper(std::string(Trimmed(lines.line())));
    std::erase(line, '"');
    // R numbers its rows.
    if (const size_t end = line.find_first_not_of("0123456789");
        end > 0 && end < line.size() && !absl::ascii_isalpha(line[end])) {
      line = std::string(Trimmed(std::string_view(line).substr(end + 1)));
    }
    // The first word: a motif may be followed by its name or, as ensig writes it, its other strand.
    std::string motif = line.substr(0, line.find_first_of(" \t,;/"));
    if (motif.empty() || motif.starts_with('#') || headings.contains(motif)) continue;
    std::ranges::replace(motif, 'U', 'T');
    if (!IsMotif(motif)) {
      return lines.Error("expected a motif of up to {} IUPAC letters, but found {}",
                         kMaxMotifLength, Quoted(lines.line()));
    }
    motif = std::min(motif, ReverseComplement(motif));
    if (seen.insert(motif).second) AddBothStrands(set, motif);
    if (set.features_size() > kMaxFeatures) {
      return lines.Error("more motifs than the limit of {}", kMaxFeatures);
    }
  }
  ENSIG_RETURN_IF_ERROR(lines.status());
  if (set.features().empty()) return BadInput("{} holds no motifs", source.name);
  return set;
}

v1::FeatureSet BaselineFeatures() {
  v1::FeatureSet set = EmptySet("baselines", v1::DIVISOR_WINDOWS);
  AddFeature(set, "gc", {"S"});
  AddFeature(set, "cpg", {"CG"});
  AddMeasure(set, "length", v1::MEASURE_LENGTH);
  AddMeasure(set, "repeat", v1::MEASURE_REPEAT);
  set.set_span(1);
  return set;
}

v1::FeatureSet GappedFeatures(const v1::GappedKernel& kernel) {
  v1::FeatureSet set = EmptySet(fmt::format("gapped:{}-{}-{}", kernel.l(), kernel.k(), kernel.d()),
                                v1::DIVISOR_WINDOWS);
  set.set_span(kernel.l());
  v1::Feature& scale = *set.add_features();
  scale.set_name("scale");
  *scale.mutable_kernel() = kernel;
  return set;
}

v1::FeatureSet SubsetOf(const v1::FeatureSet& features, std::span<const int32_t> columns) {
  v1::FeatureSet subset = EmptySet(features.name(), features.divisor());
  subset.set_span(features.span());
  for (const int32_t column : columns) *subset.add_features() = features.features(column);
  return subset;
}

absl::Status CheckFeatures(const v1::FeatureSet& features) {
  ENSIG_RETURN_IF_ERROR(
      CheckRange("the number of features", features.features_size(), 1, kMaxFeatures));
  ENSIG_RETURN_IF_ERROR(CheckRange("the features' span", features.span(), 1, kMaxMotifLength));
  for (const v1::Feature& feature : features.features()) {
    if (feature.has_kernel() && feature.motifs().empty()) {
      ENSIG_RETURN_IF_ERROR(CheckKernel(feature.kernel()));
      continue;
    }
    const auto fits = [&](const std::string& motif) {
      return IsMotif(motif) && motif.size() == feature.motifs(0).size();
    };
    if (feature.has_kernel() || !v1::Measure_IsValid(feature.measure()) ||
        feature.motifs_size() > 2 ||
        feature.motifs().empty() == (feature.measure() == v1::MEASURE_UNSPECIFIED) ||
        !std::ranges::all_of(feature.motifs(), fits)) {
      return BadInput("the feature {} is not well defined", Quoted(feature.name()));
    }
  }
  return absl::OkStatus();
}

}  // namespace ensig
