#include "src/study/contrast.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ensig/genome/interval_set.h"
#include "ensig/runtime/status.h"
#include "ensig/sampling/groups.h"
#include "ensig/sampling/partition.h"
#include "ensig/study/spec.h"
#include "ensig/text/line_reader.h"

namespace ensig {

namespace {

Sample Joined(std::span<const int32_t> positives, std::span<const int32_t> controls) {
  Sample sample{.rows = {positives.begin(), positives.end()}, .positives = std::ssize(positives)};
  sample.rows.insert(sample.rows.end(), controls.begin(), controls.end());
  sample.groups.resize(sample.rows.size());
  return sample;
}

}  // namespace

absl::StatusOr<Sample> GroupedSample(Study& study, std::span<const int32_t> positives,
                                     std::span<const int32_t> controls, bool paired) {
  Sample sample = Joined(positives, controls);
  std::vector<const Record*> members;
  std::vector<uint64_t> fingerprints;
  absl::flat_hash_map<uint64_t, int> classes(sample.size());
  for (const int32_t row : sample.rows) {
    classes[study.fingerprints[row]] |= std::ssize(members) < sample.positives ? 1 : 2;
    members.push_back(&study.records[row]);
    fingerprints.push_back(study.fingerprints[row]);
  }

  Grouping grouping(sample.size());
  if (study.spec.split_by() != v1::SPLIT_BY_RECORD) {
    JoinRelated(members, fingerprints, grouping);
    for (int32_t i = 0; paired && i < sample.positives; ++i) {
      grouping.Join(i, static_cast<int32_t>(sample.positives + i));
    }
  }
  if (study.spec.split_by() == v1::SPLIT_BY_CHROMOSOME) {
    for (const Record* record :
         std::span(members).first(paired ? sample.positives : sample.size())) {
      if (!record->interval) {
        return BadInput(
            "--split-by chromosome needs coordinates, as in BED or in a name like "
            "chr1:100-200, and {} has none",
            Quoted(record->id));
      }
    }
    JoinChromosomes(members, grouping);
  }
  sample.groups = grouping.Numbers();

  Sample clear = sample.Where([&](int64_t at) { return classes[fingerprints[at]] != 3; });
  const bool leave_out = study.spec.protocol() == v1::PROTOCOL_RIGOROUS;
  study.notes.Add(
      "in_both_classes",
      fmt::format("records {}, whose sequence is in both classes", leave_out ? "left out" : "kept"),
      sample.size() - clear.size());
  return leave_out ? clear : sample;
}

absl::StatusOr<Sample> IndependentSample(Study& study, const Sample& training,
                                         std::span<const int32_t> positives,
                                         std::span<const int32_t> controls) {
  absl::flat_hash_set<uint64_t> seen;
  IntervalSet covered;
  for (const int32_t row : training.rows) {
    seen.insert(study.fingerprints[row]);
    if (const auto& interval = study.records[row].interval) covered.Add(*interval);
  }
  const Sample all = Joined(positives, controls);
  const Sample unseen = all.Where([&](int64_t at) {
    const auto& interval = study.records[all.rows[at]].interval;
    return !seen.contains(study.fingerprints[all.rows[at]]) &&
           !(interval && covered.Overlaps(*interval));
  });
  const bool leave_out = study.spec.protocol() == v1::PROTOCOL_RIGOROUS;
  study.notes.Add("test_in_training",
                  fmt::format("test records {}, which equal or overlap a training record",
                              leave_out ? "left out" : "kept"),
                  all.size() - unseen.size());
  const Sample& test = leave_out ? unseen : all;
  if (test.positives > 0 && test.controls() > 0) return test;
  return BadInput(
      "the independent test needs both classes, but has {} positives and {} controls that are "
      "usable{}",
      test.positives, test.controls(), leave_out ? " and not in the training data" : "");
}

absl::Status AddOrSkip(Study& study, Contrast contrast) {
  absl::Status splittable = CheckSplittable(study, contrast);
  if (splittable.ok()) {
    study.contrasts.push_back(std::move(contrast));
    return splittable;
  }
  if (study.spec.inputs_size() == 1 && !SplitsTable(study.spec)) return splittable;
  v1::SkippedContrast& skipped = study.skipped.emplace_back();
  skipped.set_name(contrast.name);
  skipped.set_reason(std::string(splittable.message()));
  study.notes.Add("skipped", "set skipped: " + skipped.reason());
  return absl::OkStatus();
}

absl::Status AddContrasts(Study& study, std::span<const RecordSet> sets) {
  for (const RecordSet& set : sets) {
    ENSIG_ASSIGN_OR_RETURN(Sample sample, GroupedSample(study, set.positives, set.controls,
                                                        HasSyntheticControls(study.spec)));
    ENSIG_RETURN_IF_ERROR(AddOrSkip(study, {set.name, std::move(sample)}));
  }
  return CheckAnyContrast(study);
}

absl::Status CheckAnyContrast(const Study& study) {
  if (!study.contrasts.empty()) return absl::OkStatus();
  return BadInput("every set is too small; for example, {}", study.skipped.front().reason());
}

absl::Status CheckSplittable(const Study& study, const Contrast& contrast) {
  const bool by_chromosome = study.spec.split_by() == v1::SPLIT_BY_CHROMOSOME;
  const int64_t needed = by_chromosome ? std::ssize(study.validation.shares) : 5;
  const GroupCounts groups = CountGroups(contrast.sample);
  if (std::min(groups.positive, groups.control) >= needed) {
    const Validation& validation = study.validation;
    if (validation.runs == 0 || Partition(contrast.sample, validation.shares,
                                          validation.down_sample, Random(0, Stream::kSplit))) {
      return absl::OkStatus();
    }
    return BadInput("{} has too few groups to give every part of a split both classes",
                    contrast.name);
  }
  return BadInput(
      "{} is too small to split: each class needs at least {} {}, but the positives have {} and "
      "the controls {}",
      contrast.name, needed,
      by_chromosome ? "chromosomes" : "groups (records that neither overlap nor repeat)",
      groups.positive, groups.control);
}

}  // namespace ensig
