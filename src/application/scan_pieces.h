#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "ensig/runtime/context.h"
#include "ensig/runtime/notes.h"
#include "ensig/v1/models.pb.h"

namespace ensig {

// Bases of a chromosome whose windows, one every step from `start`, no other piece has.
struct Piece {
  std::string chromosome;
  int64_t start = 0;
  std::string bases;
  int64_t chromosome_length = 0;  // 0 while it is not known.
};

class PieceReader {
 public:
  // The request has its window and step filled in.
  static absl::StatusOr<std::unique_ptr<PieceReader>> Open(const v1::ScanRequest& request,
                                                           int64_t memory_bytes,
                                                           const Context& context, Notes& notes);
  virtual ~PieceReader() = default;

  // In the order of the genome. Empty at the end.
  virtual absl::StatusOr<std::optional<Piece>> Next() = 0;
};

}  // namespace ensig
