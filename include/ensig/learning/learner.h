#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ensig/numeric/matrix.h"
#include "ensig/runtime/context.h"
#include "ensig/runtime/random.h"
#include "ensig/sampling/sample.h"
#include "ensig/sequence/record.h"
#include "ensig/v1/model.pb.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// Records, their features (a row each), and the columns that a learner may use.
struct Dataset {
  std::span<const Record> records;
  FloatView features;
  std::span<const int32_t> columns;
};

// A fitted model. Safe to share between threads.
class Classifier {
 public:
  virtual ~Classifier() = default;

  // Higher for positives. `data` has the same columns, in the same order, as in training.
  virtual std::vector<double> Score(const Dataset& data, std::span<const int32_t> rows,
                                    const Context& context) const = 0;

  // Sets the model's parameters, and its calibration if the scores have one by nature.
  virtual void Save(v1::Model& model) const = 0;
};

using ClassifierOr = absl::StatusOr<std::unique_ptr<const Classifier>>;

// Everything that decides a fit.
struct Lesson {
  Dataset data;
  const Sample& sample;
  const v1::StudySpec& spec;
  Random random;
};

struct Learner {
  ClassifierOr (*fit)(const Lesson& lesson, const Context& context);
  // Refuses parameters that are damaged or do not fit the model's features.
  ClassifierOr (*load)(const v1::Model& model);
};

absl::StatusOr<const Learner*> FindLearner(std::string_view name);

}  // namespace ensig
