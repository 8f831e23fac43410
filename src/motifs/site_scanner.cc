#include "src/motifs/site_scanner.h"

#include <cmath>
#include <numeric>

#include "ensig/sequence/bases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/motifs/site_scanner.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// `table` has 125 rows for each three positions of the motifs, and a column a lane.
void ScanLanes(FloatView table, int width, const uint8_t* triples, const double* surprise,
               int64_t length, float* scores, int32_t* starts) {
  const hn::CappedTag<float, kLanes> d;
  const hn::RebindToSigned<decltype(d)> di;
  for (size_t lane = 0; lane < kLanes; lane += hn::MaxLanes(d)) {
    auto best = hn::Zero(d);
    auto place = hn::Zero(di);
    for (int32_t start = 0; start + width <= length; ++start) {
      auto score = hn::Set(d, static_cast<float>(surprise[start + width] - surprise[start]));
      const float* rows = table.data + lane;
      for (int at = 0; at < width; at += 3, rows += 125 * kLanes) {
        score = hn::Add(score, hn::Load(d, rows + triples[start + at] * kLanes));
      }
      place = hn::IfThenElse(hn::RebindMask(di, hn::Gt(score, best)), hn::Set(di, start), place);
      best = hn::Max(best, score);
    }
    hn::StoreU(best, d, scores + lane);
    hn::StoreU(place, di, starts + lane);
  }
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {
namespace {

constexpr double kPseudocount = 0.1;

// Calls `visit` with each position, its base, and a cell for up to two known bases before it.
template <typename Visit>
void WithContexts(std::string_view bases, Visit visit) {
  int context = 1;
  for (const char letter : bases) {
    const int base = BaseCode(letter);
    visit(base, context);
    context = base == kUnknownBase ? 1 : context * 4 + base;
    if (context >= 32) context = 16 + context % 16;
  }
}

}  // namespace

HWY_EXPORT(ScanLanes);

SiteScanner::SiteScanner(std::span<const Record> records, const Sample& sample) {
  std::array<std::array<double, 5>, 32> counts{};
  for (const int32_t row : std::span(sample.rows).subspan(sample.positives)) {
    for (const std::string& strand : {records[row].bases, ReverseComplement(records[row].bases)}) {
      WithContexts(strand, [&](int base, int context) {
        ++counts[1][base];
        if (context >= 4) ++counts[4 + context % 4][base];
        if (context >= 16) ++counts[context][base];
      });
    }
  }
  std::array<std::array<double, 5>, 32> bits{};
  for (size_t context = 1; context < counts.size(); ++context) {
    const double total =
        std::accumulate(counts[context].begin(), counts[context].begin() + 4, 4 * kPseudocount);
    for (int base = 0; base < 4; ++base) {
      bits[context][base] = -std::log2((counts[context][base] + kPseudocount) / total);
    }
  }
  for (int base = 0; base < 4; ++base) base_shares_[base] = std::exp2(-bits[1][base]);
  surprise_.push_back(0);
  for (const int32_t row : sample.rows) {
    const std::string& bases = records[row].bases;
    starts_.push_back(std::ssize(triples_));
    const auto code = [&](size_t at) {
      return at < bases.size() ? BaseCode(bases[at]) : kUnknownBase;
    };
    for (size_t at = 0; at < bases.size(); ++at) {
      triples_.push_back(code(at) * 25 + code(at + 1) * 5 + code(at + 2));
    }
    WithContexts(bases, [&](int base, int context) {
      surprise_.push_back(surprise_.back() + bits[context][base]);
    });
  }
  starts_.push_back(std::ssize(triples_));
}

std::vector<std::vector<Site>> SiteScanner::BestSites(std::span<const Motif* const> motifs) const {
  const int width = motifs[0]->width();
  const Matrix<float> table((width + 2) / 3 * 125, kLanes);
  for (size_t lane = 0; lane < 2 * motifs.size(); ++lane) {
    const Motif& motif = *motifs[lane / 2];
    const bool reverse = lane % 2 == 1;
    for (int at = 0; at < width; ++at) {
      std::array<float, 5> logs{0, 0, 0, 0, -1e6F};
      for (int base = 0; base < 4; ++base) {
        const double share =
            reverse ? motif.columns[width - 1 - at][3 - base] : motif.columns[at][base];
        logs[base] =
            static_cast<float>(std::log2((share * motif.sites + kPseudocount * base_shares_[base]) /
                                         (motif.sites + kPseudocount)));
      }
      const int place = std::array{25, 5, 1}[at % 3];
      for (int triple = 0; triple < 125; ++triple) {
        table[at / 3 * 125 + triple][lane] += logs[triple / place % 5];
      }
    }
  }
  std::vector<std::vector<Site>> sites(motifs.size(), std::vector<Site>(starts_.size() - 1));
  std::array<float, kLanes> scores{};
  std::array<int32_t, kLanes> places{};
  for (size_t member = 0; member + 1 < starts_.size(); ++member) {
    const int64_t start = starts_[member];
    HWY_DYNAMIC_DISPATCH(ScanLanes)(table, width, triples_.data() + start, surprise_.data() + start,
                                    starts_[member + 1] - start, scores.data(), places.data());
    for (size_t m = 0; m < motifs.size(); ++m) {
      const size_t lane = 2 * m + (scores[2 * m + 1] > scores[2 * m] ? 1 : 0);
      sites[m][member] = {scores[lane], places[lane], lane % 2 == 1};
    }
  }
  return sites;
}

}  // namespace ensig
#endif
