#include <map>

#include "ensig/sampling/groups.h"
#include "ensig/sampling/partition.h"
#include "tests/support.h"

namespace ensig {
namespace {

constexpr std::array kShares = {0.6, 0.2, 0.2};

TEST(Partition, KeepsGroupsWholeAndClassesInProportion) {
  CheckProperty([] {
    Random random = AnyRandom();
    Sample sample = UngroupedSample(200 + random.Below(300), 200 + random.Below(300));
    for (int32_t& group : sample.groups) group = static_cast<int32_t>(random.Below(600));
    const std::vector<uint8_t> parts = Partition(sample, kShares, false, random).value();
    std::map<int32_t, uint8_t> part_of_group;
    for (int64_t at = 0; at < sample.size(); ++at) {
      RC_ASSERT(part_of_group.emplace(sample.groups[at], parts[at]).first->second == parts[at]);
    }
    for (const auto& one_class :
         {std::span(parts).first(sample.positives), std::span(parts).subspan(sample.positives)}) {
      for (int part = 0; part < 3; ++part) {
        RC_ASSERT(std::abs(1.0 * std::ranges::count(one_class, part) / one_class.size() -
                           kShares[part]) < 0.06);
      }
    }
  });
}

TEST(Partition, DownSamplesTheLargerClass) {
  const auto parts =
      Partition(UngroupedSample(20, 100), kShares, true, Random(1, Stream::kSplit)).value();
  EXPECT_EQ(std::count(parts.begin(), parts.begin() + 20, kUnused), 0);
  EXPECT_EQ(std::ranges::count(parts, kUnused), 80);
}

TEST(Groups, JoinChainsOfOverlapsCopiesAndNames) {
  const std::vector<Record> records = {{.interval = Interval{"chr1", 0, 100}},
                                       {.interval = Interval{"1", 10, 20}},
                                       {.interval = Interval{"chr1", 99, 150}},
                                       {.interval = Interval{"chr1", 150, 200}},
                                       {.group = "a"},
                                       {.interval = Interval{"chr2", 0, 100}, .group = "a"},
                                       {},
                                       {}};
  std::vector<const Record*> members(records.size());
  std::ranges::transform(records, members.begin(), [](const Record& record) { return &record; });
  Grouping grouping(std::ssize(records));
  JoinRelated(members, std::vector<uint64_t>{1, 2, 3, 4, 5, 6, 4, 8}, grouping);
  EXPECT_EQ(grouping.Numbers(), (std::vector<int32_t>{0, 0, 0, 1, 2, 2, 1, 3}));
}

}  // namespace
}  // namespace ensig
