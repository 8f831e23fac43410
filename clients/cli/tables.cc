#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "clients/cli/connection.h"
#include "clients/cli/progress.h"
#include "ensig/text/table_writer.h"
#include "ensig/v1/models.grpc.pb.h"

// The commands that stream a table to standard output.
namespace ensig {
namespace {

using Stub = v1::ModelsService::Stub;

absl::StatusOr<v1::RecordSource> ShareSource(const Connection& connection,
                                             const v1::StudySpec& spec) {
  v1::RecordSource source;
  *source.mutable_selection() = spec.selection();
  ENSIG_RETURN_IF_ERROR(connection.Share(source));
  ENSIG_RETURN_IF_ERROR(connection.ShareOnce(*source.mutable_file() = spec.inputs(0).file()));
  if (spec.has_genome())
    ENSIG_RETURN_IF_ERROR(connection.ShareOnce(*source.mutable_genome() = spec.genome()));
  return source;
}

// A feature table repeats a few thousand fractions, so their text is remembered.
class FractionFormatter {
 public:
  std::string_view Format(std::span<const float> values) {
    row_.resize(std::max(row_.size(), values.size() * sizeof(Known)));
    char* out = row_.data();
    for (const float value : values) {
      Known& known = known_[(std::bit_cast<uint32_t>(value) * 0x9e3779b1U) >> (32 - kBits)];
      if (known.length == 0 || known.value != value) {
        const std::string text = TableWriter().Add(static_cast<double>(value)).Take();
        known = {.value = value, .length = static_cast<uint8_t>(text.size())};
        std::ranges::copy(text, known.text.begin());
      }
      std::memcpy(out, known.text.data(), known.text.size());
      out += known.length;
    }
    return {row_.data(), out - 1};
  }

 private:
  static constexpr int kBits = 15;

  struct Known {
    float value = 0;
    uint8_t length = 0;
    std::array<char, 16> text{};  // With its tab.
  };

  std::vector<Known> known_ = std::vector<Known>(1 << kBits);
  std::string row_;
};

}  // namespace

absl::Status PrintPredictions(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::PredictRequest request;
  ENSIG_RETURN_IF_ERROR(connection->Share(*request.mutable_model() = invocation.models.front()));
  ENSIG_ASSIGN_OR_RETURN(*request.mutable_source(), ShareSource(*connection, invocation.spec));
  Call call;
  Stub stub(connection->channel());
  const auto stream = stub.Predict(&call);
  stream->WriteLast(request, {});
  TableWriter table;
  table.Row("id", "score", "probability", "status");
  return ReadAll<v1::PredictResponse>(call, *stream, [&](const v1::PredictResponse& response) {
    for (const v1::Prediction& row : response.predictions()) {
      table.Row(row.id(), row.has_score() ? std::optional(row.score()) : std::nullopt,
                row.has_probability() ? std::optional(row.probability()) : std::nullopt,
                WordFor(v1::RowStatus_Name(row.status()), "ROW_STATUS_"));
    }
    PrintNotes(response.notes());
    return Print(table.Take());
  });
}

absl::Status PrintFeatures(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::EncodeRequest request;
  request.set_protocol(invocation.spec.protocol());
  if (!invocation.spec.features().empty())
    *request.mutable_features() = invocation.spec.features(0);
  ENSIG_RETURN_IF_ERROR(connection->Share(request));
  ENSIG_ASSIGN_OR_RETURN(*request.mutable_source(), ShareSource(*connection, invocation.spec));
  Call call;
  Stub stub(connection->channel());
  TableWriter table;
  FractionFormatter formatter;
  size_t width = 0;
  return ReadAll<v1::EncodeResponse>(
      call, *stub.Encode(&call, request), [&](const v1::EncodeResponse& response) {
        if (!response.motifs().empty()) {
          width = response.motifs().size();
          table.Add("id").AddAll(response.motifs()).Row();
        }
        if (static_cast<size_t>(response.values_size()) != response.ids_size() * width) {
          return absl::InternalError("the server sent a ragged table");
        }
        for (int row = 0; row < response.ids_size(); ++row) {
          table.Add(response.ids(row));
          if (std::ranges::binary_search(response.unusable(), row)) {
            table.AddAll(std::vector<std::optional<double>>(width));
          } else {
            table.AddFormatted(formatter.Format({response.values().data() + row * width, width}));
          }
          table.Row();
        }
        PrintNotes(response.notes());
        return response.ids().empty() && !response.motifs().empty() ? absl::OkStatus()
                                                                    : Print(table.Take());
      });
}

}  // namespace ensig
