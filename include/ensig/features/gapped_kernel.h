#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "ensig/v1/model.pb.h"

namespace ensig {

absl::Status CheckKernel(const v1::GappedKernel& shape);

// LS-GKM's kernel before normalisation: K(x, y) = Σ c[mismatches(u, v)], over the l-mers u of x
// and v of both strands of y. L-mers with an N are left out.
class GappedKernel {
 public:
  // `shape` has passed CheckKernel().
  explicit GappedKernel(const v1::GappedKernel& shape);

  int length() const { return length_; }
  // c, up to the most mismatches that count.
  std::span<const double> weights() const { return weights_; }

  // For LmerTable::Convolve. `smoothing` multiplies the eigenvalue of w > 3 positions by
  // smoothing^(w − 3), and all are then scaled to keep c[0]; 1 gives the kernel itself.
  std::vector<double> Spectrum(double smoothing = 1) const;

  // K(x, x)
  double Self(std::string_view bases) const;
  // The same for each window of `window` bases, every `step`. Each pair of l-mers is compared
  // once, however many windows hold it.
  std::vector<double> SelfInWindows(std::string_view bases, int64_t window, int64_t step) const;

 private:
  int length_;
  std::vector<double> weights_;
  std::vector<double> weight_of_mismatches_;  // By the positions that differ, a bit each.
  std::vector<uint16_t> reversed_;
};

}  // namespace ensig
