#include <map>
#include <set>

#include "ensig/controls/matched.h"
#include "ensig/controls/synthetic.h"
#include "tests/support.h"

namespace ensig {
namespace {

std::map<std::string, int> Dinucleotides(const std::string& bases) {
  std::map<std::string, int> counts;
  for (size_t at = 0; at + 1 < bases.size(); ++at) ++counts[bases.substr(at, 2)];
  return counts;
}

TEST(Shuffle, KeepsDinucleotideCounts) {
  CheckProperty([] {
    Random random = AnyRandom();
    const std::string bases = AnyText("AAACCGGTTTN");
    RC_ASSERT(Dinucleotides(ShuffleDinucleotides(bases, random)) == Dinucleotides(bases));
  });
}

TEST(Shuffle, IsUniform) {
  // The loops at A are AC·A, AG·A and AT·A, in any of six orders.
  Random random(1, Stream::kControls);
  std::map<std::string, int> seen;
  for (int draw = 0; draw < 6000; ++draw) ++seen[ShuffleDinucleotides("CACAGATAG", random)];
  EXPECT_EQ(seen.size(), 6);
  for (const auto& [bases, count] : seen) EXPECT_NEAR(count, 1000, 120) << bases;
}

TEST(Mutate, ChangesTheAskedShareOfKnownBases) {
  Random random(1, Stream::kControls);
  const std::string mutated =
      Mutate(std::string(90'000, 'a') + std::string(100, 'N'), 0.15, random);
  for (const char base : {'c', 'g', 't'}) EXPECT_NEAR(std::ranges::count(mutated, base), 4500, 250);
  EXPECT_EQ(std::ranges::count(mutated, 'N'), 100);
}

TEST(MatchedControls, MatchRepeatsAndAvoidGapsAndOneAnother) {
  Random random(1, Stream::kSimulation);
  std::string bases;
  for (int piece = 0; piece < 3000; ++piece) {
    std::string part =
        piece % 50 == 0 ? std::string(100, 'N') : RandomDna(50 + random.Below(300), random);
    if (piece % 2 == 1) {
      std::ranges::transform(part, part.begin(), [](char base) { return base | 0x20; });
    }
    bases += part;
  }
  const TemporaryFile file(">chr1\n" + bases);
  const Genome genome = Genome::Read(file.source(), 1 << 30, {}).value();
  std::vector<Record> positives;
  IntervalSet taken;
  for (int64_t start = 1000; start < 200'000; start += 2000) {
    const Interval interval{"chr1", start, start + 100 + random.Below(200)};
    positives.push_back({.bases = bases.substr(start, interval.length()), .interval = interval});
  }
  taken.Add({"1", 300'000, 400'000});
  Notes notes;
  const std::vector<Record> controls =
      MatchedControls(positives, genome, taken, random, {}, notes).value();
  EXPECT_TRUE(notes.all().empty());
  for (const Record& positive : positives) taken.Add(*positive.interval);
  for (size_t i = 0; i < positives.size(); ++i) {
    const Composition wanted = CompositionOf(positives[i].bases);
    const Composition found = CompositionOf(controls[i].bases);
    EXPECT_EQ(found.known, wanted.length);
    EXPECT_NEAR(found.gc_share(), wanted.gc_share(), 0.0201);
    EXPECT_NEAR(found.masked_share(), wanted.masked_share(), 0.0201);
    EXPECT_FALSE(taken.Overlaps(*controls[i].interval));
    taken.Add(*controls[i].interval);
  }
}

}  // namespace
}  // namespace ensig
