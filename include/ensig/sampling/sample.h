#pragma once

#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

namespace ensig {

// Records of two classes, named by their rows in a study's record list and feature matrices.
struct Sample {
  std::vector<int32_t> rows;    // The positives, then the controls.
  std::vector<int32_t> groups;  // For each row, from 0. A split keeps a group together.
  int64_t positives = 0;

  int64_t size() const { return std::ssize(rows); }
  int64_t controls() const { return size() - positives; }

  // The weights that give both classes half of the total, which stays size().
  double positive_weight() const { return Half() / static_cast<double>(positives); }
  double control_weight() const { return Half() / static_cast<double>(controls()); }

  // The members whose position in this sample passes `keep`, in the same order.
  template <typename Predicate>
  Sample Where(Predicate keep) const {
    Sample kept{.rows = rows, .groups = groups};
    int64_t count = 0;
    for (int64_t at = 0; at < size(); ++at) {
      kept.rows[count] = rows[at];
      kept.groups[count] = groups[at];
      count += keep(at) ? 1 : 0;
      if (at < positives) kept.positives = count;
    }
    kept.rows.resize(count);
    kept.groups.resize(count);
    return kept;
  }

 private:
  double Half() const { return static_cast<double>(size()) / 2; }
};

}  // namespace ensig
