#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ensig/features/encoder.h"
#include "ensig/learning/learner.h"
#include "ensig/motifs/motif.h"
#include "ensig/numeric/matrix.h"
#include "ensig/ranking/ranker.h"
#include "ensig/runtime/notes.h"
#include "ensig/sampling/sample.h"
#include "ensig/sequence/record.h"
#include "ensig/study/consensus.h"
#include "ensig/v1/results.pb.h"

// Every analysis expands into one plan: contrasts, crossed with methods, repeated over runs.
namespace ensig {

// Positives against controls.
struct Contrast {
  std::string name;
  Sample sample;
  Sample independent;  // Only the refit is tested on these. May be empty.
};

struct Study;
struct Method;

// Picks a method's columns from a training part alone.
using Chooser = absl::StatusOr<Ranking> (*)(const Study&, const Method&, const Sample& train,
                                            const Random&, const Context&);

// A feature set, and how a model is made from it.
struct Method {
  std::string name;  // The `features` column of metrics.tsv.
  int feature_set = 0;
  std::vector<int32_t> columns;
  std::string ranker_name;
  Ranker ranker = nullptr;
  Chooser chooser = nullptr;
  // The first method that ranks or chooses as this one does.
  int ranks_like = 0;
  std::string learner_name;
  const Learner* learner = nullptr;
  bool baseline = false;
  // Fitted once more on all records, and then saved unless it is a baseline.
  bool refit = false;
  // Whether each record's cross-validated call is kept, to compare contrasts.
  bool keeps_calls = false;
  // Whether its runs are set against those of the other such methods.
  bool compared = false;
  // Whether each run tries the learner's grid.
  bool tuned = false;

  // Whether each run fits every size of a signature, in place of one model.
  bool sweeps() const { return ranker != nullptr && chooser == nullptr; }
};

// How a run divides a contrast, and what it may learn from.
struct Validation {
  // Of training and test, or of training, validation and test.
  std::vector<double> shares;
  // Instead, the shares are folds, and consecutive runs test each in turn.
  bool rotate = false;
  bool down_sample = false;
  // Motifs are ranked once on all records, and sizes and settings are chosen on the test parts.
  bool sees_test = false;
  int runs = 0;
};

// A feature set with its values: a row for each of the study's records.
struct FeatureTable {
  v1::FeatureSet set;
  Encoder encoder;
  Matrix<float> values;
};

struct Study {
  v1::StudySpec spec;
  Validation validation;
  std::vector<Record> records;
  std::vector<uint64_t> fingerprints;
  // Records from this one on were made by ensig, not given by the user.
  int64_t first_made = 0;
  std::vector<Contrast> contrasts;
  std::vector<FeatureTable> tables;
  std::vector<Method> methods;
  std::vector<v1::SkippedContrast> skipped;
  ConsensusPlan consensus;
  v1::AtlasResult atlas;      // As far as the inputs decide it.
  std::vector<Motif> motifs;  // Known ones, to test for enrichment.
  Notes notes;
  int64_t memory_bytes = 0;   // An estimate of the peak.
  int64_t running_bytes = 0;  // The same once the inputs have been read.
  int concurrent_fits = 1;    // As many as the memory allows.

  // The units to do: all, or a shard's.
  int64_t first_unit = 0;
  int64_t end_unit = 0;

  int64_t units() const { return std::ssize(contrasts) * validation.runs * std::ssize(methods); }
};

// What a study may use.
struct Budget {
  int threads = 1;
  int64_t memory_bytes = 0;
};

// Reads the inputs of a resolved spec, makes controls, groups the records, and plans the methods.
// Refuses a study that would not fit the budget. The feature tables are left to EncodeRecords().
absl::StatusOr<Study> Ingest(const v1::StudySpec& spec, const Budget& budget,
                             const Context& context);

// Fills these rows of every feature table. Calls on different rows may run at once.
void EncodeRecords(const Study& study, int64_t begin, int64_t end);

v1::Cost CostOf(const Study& study);

void CopyNotes(const Notes& notes, google::protobuf::RepeatedPtrField<v1::Note>& messages);

}  // namespace ensig
