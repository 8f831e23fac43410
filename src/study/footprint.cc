#include "src/study/footprint.h"

#include <algorithm>

#include "ensig/evaluation/metrics.h"
#include "ensig/runtime/status.h"

namespace ensig {
namespace {

// The peak of one unit: its fit, and for a sweep also the ranker's copies and a band of scores.
int64_t UnitBytes(const Study& study, const Method& method, int64_t records) {
  const int64_t features = Padded(std::ssize(method.columns) + 2);
  if (method.chooser != nullptr && method.ranker == nullptr) return 4 * features * records;
  if (method.ranker == nullptr) return method.learner->fit_bytes(study.spec, records, features);
  const int64_t fitted = std::min<int64_t>(features, study.spec.max_size());
  return std::max(method.learner->fit_bytes(study.spec, records, fitted),
                  4 * features * (records + 4 * features)) +
         std::min<int64_t>(4 * records * fitted, 100 << 20);
}

}  // namespace

absl::Status CheckMemory(int64_t bytes, const Budget& budget) {
  if (bytes <= budget.memory_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("this study needs at least {} MiB of memory, and {} MiB are allowed; raise "
                  "--memory, or use fewer records or features",
                  (bytes >> 20) + 1, budget.memory_bytes >> 20));
}

absl::Status FitToBudget(Study& study, int64_t genome_bytes, const Budget& budget) {
  int64_t record_bytes = 0;
  for (const Record& record : study.records) {
    record_bytes += std::ssize(record.bases) + std::ssize(record.id) + 300;
  }
  // The scan for known motifs takes nine bytes a base.
  int64_t held = record_bytes * (study.motifs.empty() ? 1 : 10);
  for (const FeatureTable& table : study.tables) {
    held += 4 * std::ssize(study.records) * Padded(table.encoder.width());
  }
  int64_t largest = 0;
  for (const Contrast& contrast : study.contrasts) {
    held += kMemberBytes * contrast.sample.size();
    largest = std::max(largest, contrast.sample.size());
  }
  int64_t unit = 1;
  for (const Method& method : study.methods) {
    // The curves of two contrasts wait for their last runs.
    if (method.sweeps())
      held += 2 * int64_t{sizeof(Metrics)} * study.validation.runs *
              std::min<int64_t>(study.spec.max_size(), std::ssize(method.columns));
    unit = std::max(unit, UnitBytes(study, method, largest));
  }
  ENSIG_RETURN_IF_ERROR(CheckMemory(held + unit, budget));
  study.concurrent_fits =
      static_cast<int>(std::min<int64_t>(budget.threads, (budget.memory_bytes - held) / unit));
  study.running_bytes = held + study.concurrent_fits * unit;
  study.memory_bytes = std::max(record_bytes + genome_bytes, study.running_bytes);
  return absl::OkStatus();
}

}  // namespace ensig
