#include "ensig/sampling/partition.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace ensig {
namespace {

using ByClass = std::array<int32_t, 2>;

std::vector<ByClass> GroupSizes(const Sample& sample, std::span<const uint8_t> parts) {
  std::vector<ByClass> sizes(sample.size() == 0 ? 0 : std::ranges::max(sample.groups) + 1);
  for (int64_t at = 0; at < sample.size(); ++at) {
    if (parts.empty() || parts[at] != kUnused) {
      ++sizes[sample.groups[at]][at < sample.positives ? 0 : 1];
    }
  }
  return sizes;
}

void DownSample(const Sample& sample, std::span<uint8_t> parts, Random& random) {
  const auto larger = sample.positives > sample.controls() ? parts.first(sample.positives)
                                                           : parts.subspan(sample.positives);
  std::fill_n(larger.begin(), std::abs(sample.positives - sample.controls()), kUnused);
  random.Shuffle(larger);
}

// Each group goes to the part that is furthest behind in the classes that the group holds.
bool Deal(std::span<const ByClass> sizes, std::span<const int32_t> order,
          std::span<const double> shares, std::vector<uint8_t>& part_of_group) {
  std::array<double, 2> totals{};
  for (const ByClass& size : sizes) totals = {totals[0] + size[0], totals[1] + size[1]};
  std::vector<std::array<double, 2>> filled(shares.size());
  for (const int32_t group : order) {
    const std::array<double, 2> own = {sizes[group][0] / totals[0], sizes[group][1] / totals[1]};
    const auto behind = std::ranges::min_element(
        filled, {}, [&](const auto& part) { return own[0] * part[0] + own[1] * part[1]; });
    part_of_group[group] = behind - filled.begin();
    for (int c = 0; c < 2; ++c) (*behind)[c] += own[c] / shares[part_of_group[group]];
  }
  return std::ranges::all_of(filled, [](const auto& part) { return part[0] > 0 && part[1] > 0; });
}

}  // namespace

GroupCounts CountGroups(const Sample& sample) {
  GroupCounts counts;
  for (const ByClass& size : GroupSizes(sample, {})) {
    counts.all += size[0] + size[1] > 0 ? 1 : 0;
    counts.positive += size[0] > 0 ? 1 : 0;
    counts.control += size[1] > 0 ? 1 : 0;
  }
  return counts;
}

std::optional<std::vector<uint8_t>> Partition(const Sample& sample, std::span<const double> shares,
                                              bool down_sample, Random random) {
  constexpr int kMaxDeals = 100;
  for (int deal = 0; deal < kMaxDeals; ++deal) {
    std::vector<uint8_t> parts(sample.size());
    if (down_sample && sample.positives != sample.controls()) DownSample(sample, parts, random);
    const std::vector<ByClass> sizes = GroupSizes(sample, parts);
    std::vector<int32_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    random.Shuffle(order);
    std::vector<uint8_t> part_of_group(sizes.size());
    if (!Deal(sizes, order, shares, part_of_group)) continue;
    for (int64_t at = 0; at < sample.size(); ++at) {
      if (parts[at] != kUnused) parts[at] = part_of_group[sample.groups[at]];
    }
    return parts;
  }
  return std::nullopt;
}

}  // namespace ensig
