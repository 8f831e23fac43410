#include "ensig/application/scan.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ensig/application/predictor.h"
#include "ensig/runtime/limits.h"
#include "src/application/record_job.h"
#include "src/application/scan_pieces.h"

namespace ensig {
namespace {

// Stretches without N take the model's fast path, if it has one. Other windows are scored alone.
std::vector<std::optional<double>> ScoreWindows(const Predictor& predictor, std::string_view bases,
                                                int64_t window, int64_t step,
                                                const Context& context) {
  std::vector<std::optional<double>> scores(
      std::ssize(bases) < window ? 0 : (std::ssize(bases) - window) / step + 1);
  const auto next_gap = [&](int64_t from) {
    const std::string_view clear = bases.substr(from, bases.find('N', from) - from);
    return from + static_cast<int64_t>(std::min(clear.find('n'), clear.size()));
  };
  std::vector<Record> alone;
  std::vector<int64_t> places;
  const auto score_alone = [&] {
    const auto found = predictor.Score(alone, context);
    for (size_t i = 0; i < found.size(); ++i) scores[places[i]] = found[i];
    alone.clear();
    places.clear();
  };
  bool is_fast = predictor.additive() != nullptr;
  for (int64_t index = 0; index < std::ssize(scores) && !context.stopped();) {
    const int64_t start = index * step;
    if (const int64_t clear = is_fast ? next_gap(start) - start : 0; clear >= window) {
      const std::vector<double> run =
          predictor.additive()->ScoreWindows(bases.substr(start, clear), window, step);
      std::ranges::copy(run, scores.begin() + index);
      index += std::ssize(run);
      is_fast = !run.empty();
      continue;
    }
    if (const std::string_view own = bases.substr(start, window);
        own.find_first_not_of('N') != std::string_view::npos) {
      alone.push_back({.bases = std::string(own)});
      places.push_back(index);
    }
    ++index;
    if (std::ssize(alone) * window > 1 << 19) score_alone();
  }
  score_alone();
  return scores;
}

class Scan final : public Job {
 public:
  Scan(v1::ScanRequest request, std::shared_ptr<const Predictor> predictor, int64_t memory_bytes)
      : request_(std::move(request)),
        predictor_(std::move(predictor)),
        memory_bytes_(memory_bytes) {}

  absl::StatusOr<Task> Next(const Context& context) override {
    if (ended_) return Task();
    if (!pieces_) {
      ENSIG_ASSIGN_OR_RETURN(pieces_, PieceReader::Open(request_, memory_bytes_, context, notes_));
    }
    // Scaffolds and regions are often far too short to be worth a task each.
    std::vector<Piece> pieces;
    for (int64_t windows = 0, bases = 0; !ended_ && windows < 1 << 14 && bases < 1 << 18;) {
      ENSIG_ASSIGN_OR_RETURN(std::optional<Piece> piece, pieces_->Next());
      ended_ = !piece;
      if (ended_) break;
      bases += std::ssize(piece->bases) + std::ssize(piece->chromosome);
      windows += 4 + std::ssize(piece->bases) / request_.step();
      pieces.push_back(*std::move(piece));
    }
    return Task([this, pieces = std::move(pieces), is_last = ended_](const Context& own) {
      const auto whole = std::make_shared<v1::ScanResponse>();
      auto& bundle = *whole->mutable_bundle();
      for (const Piece& piece : pieces) {
        if (bundle.empty() || bundle.rbegin()->chromosome() != piece.chromosome) bundle.Add();
        Score(piece, own, *bundle.rbegin());
      }
      if (is_last) CopyNotes(notes_, *bundle.Add()->mutable_notes());
      if (request_.bundled()) return Responses{whole};
      Responses responses;
      for (v1::ScanResponse& response : bundle) responses.emplace_back(whole, &response);
      return responses;
    });
  }

  // A candidate is sent once a window starts beyond it, or the response after the last.
  void InOrder(google::protobuf::Message& message) override {
    auto& response = dynamic_cast<v1::ScanResponse&>(message);
    for (v1::ScanResponse& part : *response.mutable_bundle()) InOrder(part);
    if (!response.bundle().empty()) return;
    const auto close = [&] {
      if (open_.end() > 0) *response.add_candidates() = std::exchange(open_, {});
    };
    if (response.chromosome() != open_.chromosome()) close();
    for (const v1::WindowRun& run : response.runs()) {
      for (int i = 0; i < run.scores_size() && request_.has_threshold(); ++i) {
        if (run.scores(i) <= request_.threshold()) continue;
        const int64_t start = run.start() + int64_t{i} * request_.step();
        if (start > open_.end()) close();
        if (open_.end() == 0) {
          open_.set_chromosome(response.chromosome());
          open_.set_start(start);
          open_.set_score(run.scores(i));
        }
        open_.set_end(start + request_.window());
        open_.set_score(std::max(open_.score(), run.scores(i)));
      }
    }
  }

 private:
  void Score(const Piece& piece, const Context& context, v1::ScanResponse& response) const {
    response.set_chromosome(piece.chromosome);
    response.set_chromosome_length(piece.chromosome_length);
    response.set_window(request_.window());
    response.set_step(request_.step());
    v1::WindowRun* run = nullptr;
    int64_t start = piece.start;
    for (const auto& score :
         ScoreWindows(*predictor_, piece.bases, request_.window(), request_.step(), context)) {
      if (score && run == nullptr) (run = response.add_runs())->set_start(start);
      score ? run->add_scores(static_cast<float>(*score)) : static_cast<void>(run = nullptr);
      start += request_.step();
    }
  }

  v1::ScanRequest request_;
  std::shared_ptr<const Predictor> predictor_;
  int64_t memory_bytes_;
  std::unique_ptr<PieceReader> pieces_;
  Notes notes_;
  bool ended_ = false;
  v1::Candidate open_;
};

absl::Status ResolveThreshold(v1::ScanRequest& request, const v1::Model& model) {
  if (request.has_threshold()) {
    if (request.has_false_positive_rate()) {
      return BadInput("give --threshold or --false-positive-rate, not both");
    }
    return CheckRange("--threshold", request.threshold(), -1e30, 1e30);
  }
  if (!request.candidates() && !request.has_false_positive_rate()) return absl::OkStatus();
  const double rate = request.has_false_positive_rate() ? request.false_positive_rate() : 0.01;
  ENSIG_RETURN_IF_ERROR(CheckRange("--false-positive-rate", rate, 0.0001, 0.5));
  const auto& scores = model.control_scores();
  if (scores.empty()) {
    return BadInput(
        "{} was trained with --runs 0, so no held-out controls set a threshold; train it with "
        "runs, or give --threshold",
        request.model().name());
  }
  request.set_threshold(scores[static_cast<int>(std::ceil((1 - rate) * (scores.size() - 1)))]);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Job>> ScanJob(const v1::ScanRequest& request, int64_t memory_bytes) {
  constexpr int kMaxWindow = 1'000'000;
  if (!request.has_genome()) return BadInput("--genome FASTA is required");
  ENSIG_ASSIGN_OR_RETURN(auto predictor, Predictor::Load(SourceOf(request.model())));
  v1::ScanRequest resolved = request;
  if (!resolved.has_window()) resolved.set_window(static_cast<int>(predictor->model().window()));
  if (!resolved.has_step()) resolved.set_step(50);
  ENSIG_RETURN_IF_ERROR(
      CheckRange("--window", resolved.window(), predictor->model().features().span(), kMaxWindow));
  ENSIG_RETURN_IF_ERROR(CheckRange("--step", resolved.step(), 1, kMaxWindow));
  ENSIG_RETURN_IF_ERROR(ResolveThreshold(resolved, predictor->model()));
  return std::make_unique<Scan>(std::move(resolved), std::move(predictor), memory_bytes);
}

}  // namespace ensig
