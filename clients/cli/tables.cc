#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "absl/strings/ascii.h"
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
  if (spec.has_genome()) {
    ENSIG_RETURN_IF_ERROR(connection.ShareOnce(*source.mutable_genome() = spec.genome()));
  }
  return source;
}

std::string_view WordFor(v1::RowStatus status) {
  static const auto kWords = [] {
    std::array<std::string, v1::RowStatus_ARRAYSIZE> words;
    for (int value = 0; value < std::ssize(words); ++value) {
      words[value] = ensig::WordFor(v1::RowStatus_Name(value), "ROW_STATUS_");
    }
    return words;
  }();
  return kWords[v1::RowStatus_IsValid(status) ? status : 0];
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
  Call call(*connection);
  Stub stub(connection->channel());
  const auto stream = stub.Predict(&call);
  stream->WriteLast(request, {});
  TableWriter table;
  table.Row("id", "score", "probability", "status");
  return ReadAll<v1::PredictResponse>(call, *stream, [&](const v1::PredictResponse& response) {
    for (const v1::Prediction& row : response.predictions()) {
      table.Row(row.id(), If(row.has_score(), row.score()),
                If(row.has_probability(), row.probability()), WordFor(row.status()));
    }
    PrintNotes(response.notes());
    return Print(table.Take());
  });
}

absl::Status PrintVariants(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::ScoreVariantsRequest request;
  request.mutable_models()->Add(invocation.models.begin(), invocation.models.end());
  ENSIG_RETURN_IF_ERROR(connection->Share(request));
  ENSIG_RETURN_IF_ERROR(connection->ShareOnce(*request.mutable_variants() = invocation.variants));
  ENSIG_RETURN_IF_ERROR(
      connection->ShareOnce(*request.mutable_genome() = invocation.spec.genome()));
  Call call(*connection);
  Stub stub(connection->channel());
  TableWriter table;
  table.Row("chrom", "pos", "id", "ref", "alt", "model", "delta", "percentile", "status");
  return ReadAll<v1::ScoreVariantsResponse>(
      call, *stub.ScoreVariants(&call, request), [&](const v1::ScoreVariantsResponse& response) {
        for (const v1::VariantScores& row : response.variants()) {
          for (int m = 0; m < std::min(row.effects_size(), response.models_size()); ++m) {
            const v1::VariantEffect& effect = row.effects(m);
            table.Row(row.chromosome(), row.position(), row.id(), row.ref(), row.alt(),
                      response.models(m), If(effect.has_delta(), effect.delta()),
                      If(effect.has_percentile(), effect.percentile()), WordFor(effect.status()));
          }
        }
        PrintNotes(response.notes());
        return Print(table.Take());
      });
}

absl::Status PrintExplanations(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::ExplainRequest request;
  ENSIG_RETURN_IF_ERROR(connection->Share(*request.mutable_model() = invocation.models.front()));
  ENSIG_ASSIGN_OR_RETURN(*request.mutable_source(), ShareSource(*connection, invocation.spec));
  Call call(*connection);
  Stub stub(connection->channel());
  TableWriter table;
  table.Row("id", "position", "base", "contribution");
  return ReadAll<v1::ExplainResponse>(
      call, *stub.Explain(&call, request), [&](const v1::ExplainResponse& response) {
        for (const v1::Explanation& piece : response.explanations()) {
          if (piece.start() == 0) {
            table.Row(piece.id(), 0, "bias", If(piece.status() == v1::ROW_STATUS_OK, piece.bias()));
          }
          for (int at = 0;
               at < std::min<int64_t>(piece.contributions_size(), std::ssize(piece.bases()));
               ++at) {
            const char base = absl::ascii_toupper(piece.bases()[at]);
            table.Row(piece.id(), piece.start() + at + 1, std::string_view(&base, 1),
                      static_cast<double>(piece.contributions(at)));
          }
        }
        PrintNotes(response.notes());
        return Print(table.Take());
      });
}

absl::Status PrintWeights(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::ExportWeightsRequest request;
  ENSIG_RETURN_IF_ERROR(connection->Share(*request.mutable_model() = invocation.models.front()));
  Call call(*connection);
  Stub stub(connection->channel());
  TableWriter table;
  table.Row("#kmer", "weight");
  return ReadAll<v1::ExportWeightsResponse>(
      call, *stub.ExportWeights(&call, request), [&](const v1::ExportWeightsResponse& response) {
        for (int i = 0; i < std::min(response.lmers_size(), response.weights_size()); ++i) {
          table.Row(response.lmers(i), static_cast<double>(response.weights(i)));
        }
        return Print(table.Take());
      });
}

absl::Status PrintDescription(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::DescribeModelRequest request;
  ENSIG_RETURN_IF_ERROR(connection->Share(*request.mutable_model() = invocation.models.front()));
  Call call(*connection);
  v1::DescribeModelResponse response;
  ENSIG_RETURN_IF_ERROR(
      FromGrpc(Stub(connection->channel()).DescribeModel(&call, request, &response)));
  const v1::Model& model = response.model();
  TableWriter table;
  table.Row("contrast", "learner", "features", "size", "window", "calibrated");
  table.Row(model.contrast(), model.learner(), model.features().name(),
            model.features().features_size(), model.window(),
            model.has_calibration() ? "yes" : "no");
  return Print(table.Take());
}

absl::Status PrintFeatures(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::EncodeRequest request;
  request.set_protocol(invocation.spec.protocol());
  if (invocation.spec.features_size() > 1) return BadInput("encode takes one set of --features");
  if (!invocation.spec.features().empty()) {
    *request.mutable_features() = invocation.spec.features(0);
  }
  ENSIG_RETURN_IF_ERROR(connection->Share(request));
  ENSIG_ASSIGN_OR_RETURN(*request.mutable_source(), ShareSource(*connection, invocation.spec));
  Call call(*connection);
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
