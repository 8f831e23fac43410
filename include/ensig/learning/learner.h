#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ensig/features/encoder.h"
#include "ensig/features/lmers.h"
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

// The bias and the bases' contributions add up to the score.
struct Explanation {
  double bias = 0;
  std::vector<double> bases;
};

// A model whose score is a sum over the short words of a sequence.
class Additive {
 public:
  virtual ~Additive() = default;

  // A word's term is shared equally among its bases. The sequence has a usable window.
  virtual Explanation Explain(std::string_view bases) const = 0;

  // The score of each window, every `step`, of a sequence that has at least one and no N. Empty if
  // the model has no faster way than to score each on its own.
  virtual std::vector<double> ScoreWindows(std::string_view bases, int64_t window,
                                           int64_t step) const = 0;

  // A weight for every word of one length, valid while the model is. Null if there is none.
  virtual std::shared_ptr<const LmerTable> LmerWeights(int64_t window) const = 0;
};

// A fitted model. Safe to share between threads.
class Classifier {
 public:
  virtual ~Classifier() = default;

  // Higher for positives. `data` has the same columns, in the same order, as in training.
  virtual std::vector<double> Score(const Dataset& data, std::span<const int32_t> rows,
                                    const Context& context) const = 0;

  // For a learner with a grid: the scores under each of these ascending settings, up to its own.
  virtual std::vector<std::vector<double>> ScoreSettings(const Dataset& /*data*/,
                                                         std::span<const int32_t> /*rows*/,
                                                         std::span<const int> /*settings*/,
                                                         const Context& /*context*/) const {
    return {};
  }
  // Sets the model's parameters, and its calibration if the scores have one by nature.
  virtual void Save(v1::Model& model) const = 0;

  // A score above this calls a record positive.
  virtual float boundary() const { return 0; }

  // If fitting gave any: for each training record, a score from a model that did not see it.
  virtual std::span<const float> held_out() const { return {}; }

  // Null if the model is not additive. Only a loaded model needs to say that it is.
  virtual const Additive* additive() const { return nullptr; }
};

using ClassifierOr = absl::StatusOr<std::unique_ptr<const Classifier>>;

// Everything that decides a fit.
struct Lesson {
  Dataset data;
  const Sample& sample;
  const v1::StudySpec& spec;
  Random random;
  bool is_final = false;       // The model will be saved.
  std::optional<int> setting;  // From the learner's grid, in place of the spec's.
};

struct Learner {
  ClassifierOr (*fit)(const Lesson& lesson, const Context& context);
  // Refuses parameters that are damaged or do not fit the model's features.
  ClassifierOr (*load)(const v1::Model& model);
  // An estimate of one fit's peak memory.
  int64_t (*fit_bytes)(const v1::StudySpec& spec, int64_t records, int64_t features);
  // The settings that a comparison can tune, ascending. A fit with the last serves them all.
  std::span<const int> grid;
};

absl::StatusOr<const Learner*> FindLearner(std::string_view name);

// The protocol's penalty for logistic regression, in the terms of Sweep::Options.
double RidgeOf(const v1::StudySpec& spec);

// Encodes and scores new records. `encoder` gives just the classifier's columns. A record without
// `span` known bases in a row gets no score.
std::vector<std::optional<double>> ScoreRecords(const Classifier& classifier,
                                                const Encoder& encoder, int span,
                                                std::span<const Record> records,
                                                const Context& context);

}  // namespace ensig
