#include "ensig/controls/synthetic.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "ensig/sequence/bases.h"

namespace ensig {
namespace {

void SetBase(char& base, int code) { base = static_cast<char>(kBaseLetters[code] | (base & 0x20)); }

// Altschul and Erickson: a sequence is a walk that uses each of its dinucleotides, as edges, once.
// Any order of each base's exits gives such a walk if the last exits form a tree into the final
// base.
void ShuffleRun(std::span<char> run, Random& random) {
  std::array<std::vector<uint8_t>, 4> exits;
  for (size_t at = 1; at < run.size(); ++at) {
    exits[BaseCode(run[at - 1])].push_back(BaseCode(run[at]));
  }
  // Wilson's loop-erased walks draw that tree uniformly.
  const int final_base = BaseCode(run.back());
  std::array<bool, 4> in_tree{};
  in_tree[final_base] = true;
  for (int first = 0; first < 4; ++first) {
    if (exits[first].empty()) continue;
    for (int base = first; !in_tree[base]; base = exits[base].front()) {
      std::swap(exits[base].front(), exits[base][random.Below(std::ssize(exits[base]))]);
    }
    for (int base = first; !in_tree[base]; base = exits[base].front()) in_tree[base] = true;
  }
  for (int base = 0; base < 4; ++base) {
    if (!exits[base].empty()) {
      random.Shuffle(std::span(exits[base]).subspan(base == final_base ? 0 : 1));
    }
  }
  int base = BaseCode(run.front());
  for (char& letter : run.subspan(1)) {
    const int next = exits[base].back();
    exits[base].pop_back();
    SetBase(letter, base = next);
  }
}

}  // namespace

std::string Mutate(std::string_view bases, double rate, Random& random) {
  std::string mutated(bases);
  // The gaps between mutations are geometric.
  const double scale = 1 / std::log1p(-rate);
  const auto gap = [&] { return std::floor(std::log(1 - random.Uniform()) * scale); };
  for (double at = gap(); at < static_cast<double>(mutated.size());) {
    char& base = mutated[static_cast<size_t>(at)];
    const int code = BaseCode(base);
    if (code != kUnknownBase) SetBase(base, (code + 1 + static_cast<int>(random.Below(3))) % 4);
    at += 1 + gap();
  }
  return mutated;
}

std::string ShuffleDinucleotides(std::string_view bases, Random& random) {
  std::string shuffled(bases);
  const auto is_known = [](char base) { return BaseCode(base) != kUnknownBase; };
  for (auto end = shuffled.begin(); end != shuffled.end();) {
    const auto begin = std::find_if(end, shuffled.end(), is_known);
    end = std::find_if_not(begin, shuffled.end(), is_known);
    if (begin != end) ShuffleRun({begin, end}, random);
  }
  return shuffled;
}

std::vector<Record> SyntheticControls(std::span<const Record> positives,
                                      const v1::Controls& options, const Random& random,
                                      const Context& context) {
  // Some sequences, such as AAAA, have no other shuffle.
  constexpr int kMaxDraws = 100;
  absl::flat_hash_set<uint64_t> taken;
  for (const Record& positive : positives) taken.insert(Fingerprint(positive.bases));
  const bool mutate = options.source() == v1::CONTROL_SOURCE_MUTATE;
  std::vector<Record> controls(positives.size());
  context.ForRanges(std::ssize(positives), 256, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      Random own = random.For(i);
      controls[i].id = positives[i].id + (mutate ? "_mutated" : "_shuffled");
      for (int draw = 0; draw < kMaxDraws; ++draw) {
        controls[i].bases = mutate ? Mutate(positives[i].bases, options.mutation_rate(), own)
                                   : ShuffleDinucleotides(positives[i].bases, own);
        if (!taken.contains(Fingerprint(controls[i].bases))) break;
      }
    }
  });
  return controls;
}

}  // namespace ensig
