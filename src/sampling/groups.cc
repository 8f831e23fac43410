#include "ensig/sampling/groups.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "ensig/sequence/bases.h"

namespace ensig {
namespace {

template <typename Key>
class JoinEqual {
 public:
  explicit JoinEqual(Grouping& grouping) : grouping_(&grouping) {}

  void Add(const Key& key, int32_t member) {
    grouping_->Join(first_.try_emplace(key, member).first->second, member);
  }

 private:
  Grouping* grouping_;
  absl::flat_hash_map<Key, int32_t> first_;
};

// Finds shifted windows of one locus. A stretch that many members hold is a repeat, and joins none;
// rarer repeats could still chain most members together, so these groups have a largest size.
void JoinNearCopies(std::span<const Record* const> members, Grouping& grouping) {
  constexpr int64_t kRepeat = 20;
  const int64_t largest = std::max(kRepeat, std::ssize(members) / 20);
  // One 32-mer in 16 is kept, chosen by its content so that all its copies are.
  std::vector<std::pair<uint64_t, int32_t>> words;
  for (int32_t member = 0; member < std::ssize(members); ++member) {
    if (members[member]->interval) continue;
    uint64_t forward = 0;
    uint64_t reverse = 0;
    int64_t run = 0;
    for (const char base : members[member]->bases) {
      const uint64_t code = BaseCode(base);
      run = code == kUnknownBase ? 0 : run + 1;
      forward = forward << 2 | (code & 3);
      reverse = reverse >> 2 | (3 - code) << 62;
      const uint64_t word = std::min(forward, reverse);
      if (run >= 32 && word * 0x9e3779b97f4a7c15 >> 60 == 1) words.emplace_back(word, member);
    }
  }
  std::ranges::sort(words);
  for (auto first = words.begin(), end = first; first != words.end(); first = end) {
    end = std::find_if(first, words.end(),
                       [&](const auto& word) { return word.first != first->first; });
    for (auto copy = first + 1; copy < end && end - first < kRepeat; ++copy) {
      grouping.JoinUpTo(first->second, copy->second, largest);
    }
  }
}

}  // namespace

Grouping::Grouping(int64_t members) : parents_(members), sizes_(members, 1) {
  std::iota(parents_.begin(), parents_.end(), 0);
}

int32_t Grouping::Root(int32_t member) {
  while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
  return member;
}

void Grouping::Join(int32_t a, int32_t b) {
  const auto [low, high] = std::minmax<int32_t>({Root(a), Root(b)});
  parents_[high] = low;
  if (low != high) sizes_[low] += sizes_[high];
}

void Grouping::JoinUpTo(int32_t a, int32_t b, int64_t most) {
  if (sizes_[Root(a)] + sizes_[Root(b)] <= most) Join(a, b);
}

std::vector<int32_t> Grouping::Numbers() {
  std::vector<int32_t> numbers(parents_.size());
  int32_t count = 0;
  for (int32_t member = 0; member < std::ssize(parents_); ++member) {
    const int32_t root = Root(member);
    numbers[member] = root == member ? count++ : numbers[root];
  }
  return numbers;
}

void JoinRelated(std::span<const Record* const> members, std::span<const uint64_t> fingerprints,
                 Grouping& grouping) {
  JoinEqual<uint64_t> copies(grouping);
  JoinEqual<std::string> named(grouping);
  absl::flat_hash_map<std::string, std::vector<std::tuple<int64_t, int64_t, int32_t>>> chromosomes;
  for (int32_t i = 0; i < std::ssize(members); ++i) {
    const Record& record = *members[i];
    copies.Add(fingerprints[i], i);
    if (!record.group.empty()) named.Add(record.group, i);
    if (record.interval) {
      chromosomes[ChromosomeKey(record.interval->chromosome)].emplace_back(record.interval->start,
                                                                           record.interval->end, i);
    }
  }
  for (auto& [name, intervals] : chromosomes) {
    std::ranges::sort(intervals);
    int64_t reach = 0;
    int32_t previous = 0;
    for (const auto& [start, end, member] : intervals) {
      if (start < reach) grouping.Join(previous, member);
      reach = std::max(reach, end);
      previous = member;
    }
  }
  JoinNearCopies(members, grouping);
}

void JoinChromosomes(std::span<const Record* const> members, Grouping& grouping) {
  JoinEqual<std::string> chromosomes(grouping);
  for (int32_t i = 0; i < std::ssize(members); ++i) {
    if (const auto& interval = members[i]->interval) {
      chromosomes.Add(ChromosomeKey(interval->chromosome), i);
    }
  }
}

}  // namespace ensig
