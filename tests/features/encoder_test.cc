#include "ensig/features/encoder.h"

#include "ensig/features/feature_set.h"
#include "ensig/sequence/bases.h"
#include "tests/support.h"

namespace ensig {
namespace {

std::vector<float> Encoded(const v1::FeatureSet& features, const std::string& bases) {
  const Matrix<float> row(1, features.features_size());
  Encoder(features).Encode(std::array{Record{.bases = bases}}, row);
  return {row.Row(0).begin(), row.Row(0).end()};
}

TEST(Encoder, CountsMotifsAsAPlainScanDoes) {
  CheckProperty([] {
    Random random = AnyRandom();
    std::string lines;
    for (int motif = 0; motif < 8; ++motif) {
      for (int64_t left = 1 + random.Below(10); left > 0; --left) {
        lines += "ACGTWSRNNN"[random.Below(10)];
      }
      lines += '\n';
    }
    const v1::FeatureSet features = ReadMotifFeatures(TemporaryFile(lines).source()).value();
    const std::string bases = AnyText("AAACCCGGGTTTacgtN");
    const std::vector<float> values = Encoded(features, bases);
    for (int j = 0; j < features.features_size(); ++j) {
      const std::string& motif = features.features(j).motifs(0);
      int windows = 0;
      int hits = 0;
      for (size_t at = 0; at + motif.size() <= bases.size(); ++at) {
        const std::string window = bases.substr(at, motif.size());
        const auto fits = [](char base, char letter) {
          return (IupacBases(base) & IupacBases(letter)) != 0;
        };
        if (window.find('N') != std::string::npos) continue;
        ++windows;
        hits += std::ranges::equal(window, motif, fits) ||
                std::ranges::equal(ReverseComplement(window), motif, fits);
      }
      RC_ASSERT(values[j] == (windows > 0 ? 1.0F * hits / windows : 0));
    }
  });
}

TEST(Encoder, MergedKmersIgnoreTheStrand) {
  const v1::FeatureSet features = NamedFeatures("kmers:1-5").value();
  CheckProperty([&] {
    const std::string bases = AnyText("AAACCCGGGTTTN");
    RC_ASSERT(Encoded(features, bases) == Encoded(features, ReverseComplement(bases)));
  });
}

}  // namespace
}  // namespace ensig
