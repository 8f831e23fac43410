#include "src/learning/logistic_loss.h"

#include <algorithm>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/learning/logistic_loss.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// After highway.h, which selects the target.
#include "hwy/contrib/math/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kLanes>;
using Floats = hn::Vec<Tag>;
constexpr int kWidth = hn::MaxLanes(Tag());

HWY_INLINE void Accumulate(Floats sums, double* totals) {
  HWY_ALIGN float lanes[kWidth];
  hn::Store(sums, Tag(), lanes);
  for (int lane = 0; lane < kWidth; ++lane) totals[lane] += lanes[lane];
}

// exp(−x) for x in [0, 30], to a relative 3e-7: half the work of Highway's, which takes any x.
HWY_INLINE Floats Decay(Floats x) {
  const Tag d;
  const hn::RebindToSigned<Tag> di;
  // Adding this rounds to a whole number, and leaves that number in the low bits.
  const Floats rounder = hn::Set(d, 0x1.8p23F);
  const Floats shifted = hn::NegMulAdd(x, hn::Set(d, std::numbers::log2e_v<float>), rounder);
  const Floats rest =
      hn::MulSub(hn::Sub(rounder, shifted), hn::Set(d, std::numbers::ln2_v<float>), x);
  Floats series = hn::Set(d, 1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = hn::MulAdd(series, rest, hn::Set(d, term));
  }
  return hn::BitCast(d,
                     hn::Add(hn::BitCast(di, series), hn::ShiftLeft<23>(hn::BitCast(di, shifted))));
}

void MoveAlongKernel(const Objective& objective, int64_t top, int64_t bottom,
                     const PerLane<float>& step, const Line& line, LinePoint& point) {
  const Tag d;
  const FloatView direction = line.change;
  const MatrixView<float> values = line.values;
  const MatrixView<float> first = line.first;
  const MatrixView<float> second = line.second;
  const Floats one = hn::Set(d, 1);
  // Beyond this margin a record has no influence, and its exponential would turn denormal.
  const Floats saturated = hn::Set(d, 30);
  for (int64_t begin = top, end = 0; begin < bottom; begin = end) {
    const bool is_penalty = begin >= objective.records;
    const bool is_positive = begin < objective.positives;
    const int64_t records_end = is_positive ? objective.positives : objective.records;
    end = is_penalty ? bottom : std::min(bottom, records_end);
    const float class_weight = is_positive ? objective.positive_weight : objective.control_weight;
    const Floats weight = hn::Set(d, is_penalty ? objective.ridge : class_weight);
    for (int lane = 0; lane < kLanes; lane += kWidth) {
      const Floats length = hn::LoadU(d, step.data() + lane);
      Floats largest = hn::LoadU(d, point.largest.data() + lane);
      Floats hinge = hn::Zero(d);
      Floats product = one;
      Floats slope = hn::Zero(d);
      Floats curvature = hn::Zero(d);
      for (int64_t i = begin; i < end; ++i) {
        const Floats change = hn::LoadU(d, direction[i] + lane);
        const Floats value = hn::MulAdd(length, change, hn::LoadU(d, values[i] + lane));
        Floats gradient = hn::Mul(weight, value);
        Floats bend = weight;
        if (!is_penalty) {
          const Floats odds = Decay(hn::Min(hn::Abs(value), saturated));
          const Floats likelier = hn::Div(one, hn::Add(one, odds));
          const Floats rarer = hn::Mul(odds, likelier);
          const Floats wrong = hn::IfThenElse(hn::Lt(value, hn::Zero(d)), likelier, rarer);
          gradient = hn::Neg(hn::Mul(weight, wrong));
          bend = hn::Mul(weight, hn::Mul(likelier, rarer));
          hinge = hn::Sub(hinge, hn::Min(value, hn::Zero(d)));
          product = hn::MulAdd(product, odds, product);
        }
        hn::StoreU(value, d, values[i] + lane);
        hn::StoreU(gradient, d, first[i] + lane);
        hn::StoreU(bend, d, second[i] + lane);
        slope = hn::MulAdd(gradient, change, slope);
        curvature = hn::MulAdd(hn::Mul(bend, change), change, curvature);
        largest = hn::Max(largest, hn::Abs(change));
      }
      hn::StoreU(largest, d, point.largest.data() + lane);
      Accumulate(hn::Mul(weight, hn::Add(hinge, hn::Log(d, product))), point.loss.data() + lane);
      Accumulate(slope, point.slope.data() + lane);
      Accumulate(curvature, point.curvature.data() + lane);
    }
  }
}

PerLane<float> DotsKernel(FloatView a, FloatView b) {
  const Tag d;
  PerLane<float> dots{};
  for (int lane = 0; lane < kLanes; lane += kWidth) {
    Floats sum = hn::Zero(d);
    for (int64_t i = 0; i < a.rows; ++i) {
      sum = hn::MulAdd(hn::LoadU(d, a[i] + lane), hn::LoadU(d, b[i] + lane), sum);
    }
    hn::StoreU(sum, d, dots.data() + lane);
  }
  return dots;
}

void AddScaledKernel(const PerLane<float>& factors, FloatView in, Update update,
                     MatrixView<float> out) {
  const Tag d;
  for (int lane = 0; lane < kLanes; lane += kWidth) {
    const Floats given = hn::LoadU(d, factors.data() + lane);
    const Floats factor = update == Update::kSubtract ? hn::Neg(given) : given;
    for (int64_t i = 0; i < out.rows; ++i) {
      const Floats before = update == Update::kAssign ? hn::Zero(d) : hn::LoadU(d, out[i] + lane);
      hn::StoreU(hn::MulAdd(factor, hn::LoadU(d, in[i] + lane), before), d, out[i] + lane);
    }
  }
}

void ScaleRowsKernel(FloatView rows, const float* weights, MatrixView<float> out) {
  const Tag d;
  for (int64_t i = 0; i < rows.rows; ++i) {
    const Floats weight = hn::Set(d, weights[i]);
    for (int64_t col = 0; col < Padded(rows.cols); col += kWidth) {
      hn::StoreU(hn::Mul(weight, hn::LoadU(d, rows[i] + col)), d, out[i] + col);
    }
  }
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {

HWY_EXPORT(MoveAlongKernel);

HWY_EXPORT(DotsKernel);
HWY_EXPORT(AddScaledKernel);
HWY_EXPORT(ScaleRowsKernel);

void MoveAlong(const Objective& objective, int64_t top, int64_t bottom, const PerLane<float>& step,
               const Line& line, LinePoint& point) {
  HWY_DYNAMIC_DISPATCH(MoveAlongKernel)(objective, top, bottom, step, line, point);
}

PerLane<float> Dots(FloatView a, FloatView b) { return HWY_DYNAMIC_DISPATCH(DotsKernel)(a, b); }

void AddScaled(const PerLane<float>& factors, FloatView in, Update update, MatrixView<float> out) {
  HWY_DYNAMIC_DISPATCH(AddScaledKernel)(factors, in, update, out);
}

void ScaleRows(FloatView rows, const float* weights, MatrixView<float> out) {
  HWY_DYNAMIC_DISPATCH(ScaleRowsKernel)(rows, weights, out);
}

}  // namespace ensig
#endif
