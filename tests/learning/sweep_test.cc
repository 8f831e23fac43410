#include "ensig/learning/sweep.h"

#include <Eigen/Cholesky>

#include "ensig/learning/model_file.h"
#include "tests/support.h"

namespace ensig {
namespace {

// Correlated features; column 3 is the sum of the first two, and column 5 is constant.
Matrix<float> Features(const Sample& sample, int64_t width, Random& random) {
  Matrix<float> features(sample.size(), width);
  for (int64_t i = 0; i < sample.size(); ++i) {
    const int64_t shared = random.Below(8);
    for (int64_t j = 0; j < width; ++j) {
      features[i][j] = shared + random.Below(20) + (i < sample.positives && j % 4 == 0 ? 3 : 0);
    }
    features[i][3] = features[i][0] + features[i][1];
    features[i][5] = 7;
  }
  return features;
}

// Plain Newton steps in double precision.
Eigen::ArrayXd ReferenceProbabilities(FloatView features, const Sample& sample, int64_t size,
                                      double ridge) {
  Eigen::MatrixXd x = Eigen::MatrixXd::Ones(sample.size(), size + 1);
  for (int64_t j = 0; j < size; ++j) {
    for (int64_t i = 0; i < sample.size(); ++i) x(i, j + 1) = features[i][j];
    x.col(j + 1).array() -= x.col(j + 1).mean();
    x.col(j + 1) *= std::sqrt(sample.size()) / std::max(1e-9, x.col(j + 1).norm());
  }
  Eigen::ArrayXd label = Eigen::ArrayXd::Zero(sample.size());
  label.head(sample.positives) = 1;
  const Eigen::ArrayXd weight =
      label * sample.positive_weight() + (1 - label) * sample.control_weight();
  Eigen::VectorXd penalty = Eigen::VectorXd::Constant(size + 1, ridge + 1e-7);
  penalty[0] = 0;
  Eigen::VectorXd beta = Eigen::VectorXd::Zero(size + 1);
  Eigen::ArrayXd p;
  for (int step = 0; step < 12; ++step) {
    p = 1 / (1 + (-x * beta).array().exp());
    Eigen::MatrixXd hessian = x.transpose() * (weight * p * (1 - p)).matrix().asDiagonal() * x;
    hessian.diagonal() += penalty;
    beta -= hessian.ldlt().solve(x.transpose() * (weight * (p - label)).matrix() +
                                 penalty.cwiseProduct(beta));
  }
  return p;
}

TEST(Sweep, AgreesWithNewtonsMethodAtEverySize) {
  Random random(1, Stream::kSimulation);
  const Sample sample = UngroupedSample(150, 330);
  const Matrix<float> features = Features(sample, 36, random);
  for (const double ridge : {0.0, 1.0}) {
    std::vector<Eigen::ArrayXd> expected(features.cols + 1);
    for (int size = 1; size <= features.cols; ++size) {
      expected[size] = ReferenceProbabilities(features, sample, size, ridge);
    }
    OnEveryTarget([&] {
      const Sweep sweep =
          Sweep::Fit(features, sample, Iota(features.cols), {.ridge = ridge}, {}).value();
      EXPECT_EQ(sweep.Weights(36).weights[3] == 0, ridge == 0);
      int sizes = 0;
      sweep.Score(features, sample.rows, {}, [&](int64_t size, std::span<const float> scores) {
        ++sizes;
        for (int64_t i = 0; i < sample.size(); ++i) {
          ASSERT_NEAR(1 / (1 + std::exp(-scores[i])), expected[size][i], 0.002) << "size " << size;
        }
      });
      EXPECT_EQ(sizes, 36);
    });
  }
}

TEST(Sweep, SeparableFitsEndUnderTheLossBound) {
  CheckProperty([] {
    Random random = AnyRandom();
    const Sample sample = UngroupedSample(2 + random.Below(20), 2 + random.Below(20));
    const Matrix<float> features = Features(sample, 60, random);
    const Sweep sweep = Sweep::Fit(features, sample, Iota(60), {}, {}).value();
    int64_t separated = 0;
    double loss = 0;
    sweep.Score(features, sample.rows, {}, [&](int64_t, std::span<const float> scores) {
      loss = 0;
      for (int64_t i = 0; i < sample.size(); ++i) {
        RC_ASSERT(std::isfinite(scores[i]));
        loss += i < sample.positives ? sample.positive_weight() * std::log1p(std::exp(-scores[i]))
                                     : sample.control_weight() * std::log1p(std::exp(scores[i]));
      }
      separated += loss / sample.size() < 0.00101 ? 1 : 0;
    });
    RC_ASSERT(loss / sample.size() < 0.00101);
    RC_ASSERT(sweep.separated() > 0 && sweep.separated() <= separated);
  });
}

TEST(ModelFile, AnyChangedOrMissingByteIsNoticed) {
  v1::Model model;
  model.set_learner("logistic");
  model.mutable_linear()->add_weights(0.25);
  const std::string file = SerializeModel(model);
  EXPECT_EQ(ParseModel(file, "model").value().linear().weights(0), 0.25);
  for (size_t at = 0; at < file.size(); ++at) {
    std::string changed = file;
    changed[at] ^= 1;
    EXPECT_FALSE(ParseModel(changed, "model").ok()) << at;
    EXPECT_FALSE(ParseModel(file.substr(0, at), "model").ok()) << at;
  }
}

}  // namespace
}  // namespace ensig
