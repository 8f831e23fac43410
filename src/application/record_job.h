#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ensig/application/job.h"
#include "ensig/genome/selection.h"
#include "ensig/study/study.h"
#include "ensig/v1/models.pb.h"

namespace ensig {

// A job that answers the records of a file, batch by batch, and ends with the file's notes. Its
// memory is constant, unless labels or --top make it read the whole file first.
class RecordJob final : public Job {
 public:
  struct Answers {
    int64_t batch_records;
    std::function<absl::StatusOr<Responses>(std::span<const Record>, const Context&)> batch;
    std::function<Responses(const Notes&)> end;
    Responses start;
  };

  RecordJob(v1::RecordSource source, int64_t memory_bytes, Answers answers)
      : source_(std::move(source)), memory_bytes_(memory_bytes), answers_(std::move(answers)) {}

  absl::StatusOr<Task> Next(const Context& context) override;

 private:
  absl::Status Open(const Context& context);
  absl::StatusOr<std::vector<Entry>> NextEntries(const Context& context);

  v1::RecordSource source_;
  int64_t memory_bytes_;
  Answers answers_;
  std::unique_ptr<EntryReader> reader_;
  std::unique_ptr<Assembly> genome_;
  std::optional<Placer> placer_;
  std::deque<Entry> read_ahead_;
  Notes notes_;
  bool ended_ = false;
};

// The last response of a stream, which carries its notes.
template <typename Response>
Responses NotesResponse(const Notes& notes) {
  auto response = std::make_shared<Response>();
  CopyNotes(notes, *response->mutable_notes());
  return {response};
}

}  // namespace ensig
