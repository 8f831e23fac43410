#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ensig/features/encoder.h"
#include "ensig/learning/learner.h"
#include "ensig/text/line_reader.h"

namespace ensig {

// A saved model, ready to score sequences. Safe to share between threads.
class Predictor {
 public:
  static absl::StatusOr<std::shared_ptr<const Predictor>> Load(const Source& source);
  // `name` is for messages.
  static absl::StatusOr<std::shared_ptr<const Predictor>> Create(v1::Model model,
                                                                 const std::string& name);

  Predictor(v1::Model model, std::unique_ptr<const Classifier> classifier);

  // Without its parameters and its records' hashes.
  const v1::Model& model() const { return model_; }
  // Null for a model that is not a sum over words.
  const Additive* additive() const { return classifier_->additive(); }

  // Empty for a record with no usable window.
  std::vector<std::optional<double>> Score(std::span<const Record> records,
                                           const Context& context) const;

  // Empty if the model is not calibrated.
  std::optional<double> Probability(double score) const;

 private:
  v1::Model model_;
  Encoder encoder_;
  std::unique_ptr<const Classifier> classifier_;
};

}  // namespace ensig
