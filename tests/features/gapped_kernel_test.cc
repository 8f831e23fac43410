#include "ensig/features/gapped_kernel.h"

#include <gmock/gmock.h>

#include "ensig/features/lmers.h"
#include "ensig/sequence/bases.h"
#include "tests/support.h"

namespace ensig {
namespace {

GappedKernel KernelOf(int l, int k, int d) {
  v1::GappedKernel shape;
  shape.set_l(l);
  shape.set_k(k);
  shape.set_d(d);
  return GappedKernel(shape);
}

double BruteForce(const GappedKernel& kernel, const std::string& x, const std::string& y) {
  const size_t length = kernel.length();
  double sum = 0;
  for (const std::string& strand : {y, ReverseComplement(y)}) {
    for (size_t i = 0; i + length <= x.size(); ++i) {
      for (size_t j = 0; j + length <= strand.size(); ++j) {
        size_t mismatches = 0;
        for (size_t at = 0; at < length; ++at) {
          mismatches +=
              x[i + at] == 'N' || strand[j + at] == 'N' ? 100 : x[i + at] != strand[j + at];
        }
        if (mismatches < kernel.weights().size()) sum += kernel.weights()[mismatches];
      }
    }
  }
  return sum;
}

TEST(GappedKernel, HasTheWeightsOfLsGkm) {
  const GappedKernel kernel = KernelOf(11, 7, 3);
  EXPECT_THAT(
      std::vector(kernel.weights().begin(), kernel.weights().end()),
      testing::Pointwise(testing::DoubleNear(1e-6), {0.220005, 0.060412, 0.013319, 0.001775}));
}

TEST(GappedKernel, EqualsTheSumOverAllPairs) {
  OnEveryTarget([] {
    CheckProperty([] {
      const int l = *rc::gen::inRange(4, 9);
      const int k = *rc::gen::inRange(2, l + 1);
      const GappedKernel kernel = KernelOf(l, k, *rc::gen::inRange(0, l - k + 1));
      const std::string x = AnyText("AAAAAACCCGGGTTTTTTN");
      const std::string y = AnyText("AAAAAACCCGGGTTTTTTN");
      const LmerTable table(l);
      std::vector<uint32_t> codes;
      table.Codes(y, codes);
      table.Scatter(codes, 1);
      table.AddOtherStrand();
      table.Convolve(kernel.Spectrum(), {});
      table.Codes(x, codes);
      const double expected = BruteForce(kernel, x, y);
      RC_ASSERT(std::abs(table.Sum(codes) - expected) < 1e-4 * (1 + expected));
      RC_ASSERT(std::abs(kernel.Self(x) - BruteForce(kernel, x, x)) < 1e-8);
    });
  });
}

TEST(GappedKernel, WindowsEqualTheirOwnSelfKernels) {
  const GappedKernel kernel = KernelOf(7, 4, 3);
  CheckProperty([&] {
    const std::string bases = AnyText("AAAAAACCCGGGTTTTTTN") + "ACGTACGT";
    const int64_t window = *rc::gen::inRange<int64_t>(7, bases.size() + 1);
    const int64_t step = *rc::gen::inRange(1, 40);
    const std::vector<double> selves = kernel.SelfInWindows(bases, window, step);
    RC_ASSERT(selves.size() == (bases.size() - window) / step + 1);
    for (size_t i = 0; i < selves.size(); ++i) {
      RC_ASSERT(std::abs(selves[i] - kernel.Self(bases.substr(i * step, window))) < 1e-8);
    }
  });
}

TEST(GappedKernel, ALongRecordGetsTheSameThroughTheTable) {
  Random random(1, Stream::kSimulation);
  const std::string bases = RandomDna(20'000, random) + "NN" + RandomDna(500, random);
  const GappedKernel kernel = KernelOf(11, 7, 3);
  EXPECT_NEAR(kernel.Self(bases) / kernel.SelfInWindows(bases, std::ssize(bases), 1)[0], 1, 1e-5);
}

}  // namespace
}  // namespace ensig
