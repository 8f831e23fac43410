#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "ensig/application/predictor.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// The models that were used last, loaded. Safe to call from any thread.
class ModelCache {
 public:
  // Holds models whose files come to at most `bytes`.
  explicit ModelCache(int64_t bytes) : room_(bytes) {}

  // `file` has been located, so its caller may read it.
  absl::StatusOr<std::shared_ptr<const Predictor>> Load(const v1::File& file);

 private:
  struct Entry {
    std::string sha256;
    int64_t bytes = 0;
    std::shared_ptr<const Predictor> predictor;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  // The latest first.
  int64_t room_;
};

}  // namespace ensig
