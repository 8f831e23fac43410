#include "ensig/application/encode.h"

#include "ensig/features/encoder.h"
#include "ensig/sequence/bases.h"
#include "ensig/study/feature_source.h"
#include "ensig/study/study.h"
#include "src/application/record_job.h"

namespace ensig {

absl::StatusOr<std::unique_ptr<Job>> EncodeJob(const v1::EncodeRequest& request,
                                               int64_t memory_bytes) {
  v1::Features wanted = request.features();
  if (wanted.name().empty()) wanted.set_name(DefaultFeatures(request.protocol()));
  ENSIG_ASSIGN_OR_RETURN(const LoadedFeatures features, LoadFeatures(wanted));
  const auto batch = [encoder = Encoder(features.set), span = features.set.span()](
                         std::span<const Record> records, const Context& /*context*/) {
    auto response = std::make_shared<v1::EncodeResponse>();
    const int64_t width = encoder.width();
    response->mutable_values()->Resize(static_cast<int>(std::ssize(records) * width), 0);
    encoder.Encode(records,
                   {response->mutable_values()->mutable_data(), std::ssize(records), width, width});
    for (const Record& record : records) {
      if (!HasWindow(record.bases, span)) response->add_unusable(response->ids_size());
      response->add_ids(record.id);
    }
    return Responses{response};
  };
  auto header = std::make_shared<v1::EncodeResponse>();
  for (const v1::Feature& feature : features.set.features()) header->add_motifs(feature.name());
  constexpr int64_t kBatchValues = 1 << 17;
  return std::make_unique<RecordJob>(
      request.source(), memory_bytes,
      RecordJob::Answers{.batch_records = kBatchValues / features.set.features_size(),
                         .batch = batch,
                         .end = NotesResponse<v1::EncodeResponse>,
                         .start = {header}});
}

}  // namespace ensig
