#include "services/model_cache.h"

#include <algorithm>
#include <filesystem>

#include "ensig/genome/selection.h"

namespace ensig {

absl::StatusOr<std::shared_ptr<const Predictor>> ModelCache::Load(const v1::File& file) {
  constexpr size_t kMostModels = 64;
  if (file.sha256().empty()) return Predictor::Load(SourceOf(file));
  std::unique_lock lock(mutex_);
  if (const auto known = std::ranges::find(entries_, file.sha256(), &Entry::sha256);
      known != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, known);
    return known->predictor;
  }
  lock.unlock();
  ENSIG_ASSIGN_OR_RETURN(auto predictor, Predictor::Load(SourceOf(file)));
  const auto bytes = static_cast<int64_t>(std::filesystem::file_size(file.path()));
  lock.lock();
  entries_.push_front({file.sha256(), bytes, predictor});
  for (room_ -= bytes; room_ < 0 || entries_.size() > kMostModels; entries_.pop_back())
    room_ += entries_.back().bytes;
  return predictor;
}

}  // namespace ensig
