#include "ensig/application/variants.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "ensig/application/predictor.h"
#include "ensig/genome/indexed.h"
#include "ensig/sequence/variant_reader.h"
#include "src/application/record_job.h"

namespace ensig {
namespace {

struct PlacedVariant {
  Variant variant;
  v1::RowStatus status = v1::ROW_STATUS_OK;
  std::string around;  // The genome's bases, with the variant at `at`.
  int64_t at = 0;
};

bool IsBases(const std::string& allele) {
  return !allele.empty() && allele.find_first_not_of("ACGT") == std::string::npos;
}

// Puts the genome's allele first, where the file does not say which it is.
absl::StatusOr<PlacedVariant> Place(Variant variant, const Assembly& genome, int64_t widest_window,
                                    bool knows_ref) {
  const Chromosome* chromosome = genome.Find(variant.chromosome);
  std::string around;
  int64_t at = 0;
  if (chromosome != nullptr && variant.position > 0 && variant.position <= chromosome->length()) {
    const int64_t start = variant.position - 1;
    const int64_t end =
        start + std::max(std::ssize(variant.ref), std::ssize(variant.alt)) + widest_window / 2;
    at = std::min(start, widest_window / 2);
    ENSIG_ASSIGN_OR_RETURN(
        around, genome.Fetch(*chromosome, start - at, std::min(end, chromosome->length())));
  }
  const auto in_genome = [&](const std::string& allele) {
    return absl::StartsWithIgnoreCase(absl::string_view(around).substr(at), allele);
  };
  v1::RowStatus status = v1::ROW_STATUS_OK;
  if (chromosome == nullptr) {
    status = v1::ROW_STATUS_MISSING_SEQUENCE;
  } else if (!IsBases(variant.ref) || !IsBases(variant.alt)) {
    status = v1::ROW_STATUS_UNSUPPORTED_ALLELE;
  } else if (!knows_ref && variant.ref != variant.alt && in_genome(variant.alt)) {
    in_genome(variant.ref) ? static_cast<void>(status = v1::ROW_STATUS_AMBIGUOUS_ALLELES)
                           : std::swap(variant.ref, variant.alt);
  } else if (!in_genome(variant.ref)) {
    status = v1::ROW_STATUS_REF_MISMATCH;
  }
  return PlacedVariant{std::move(variant), status, std::move(around), at};
}

// Two records for each variant that can be scored: its reference window, then its alternative.
std::vector<Record> Windows(std::span<const PlacedVariant> variants, int64_t window) {
  std::vector<Record> records;
  records.reserve(2 * variants.size());
  for (const auto& [variant, status, around, at] : variants) {
    if (status != v1::ROW_STATUS_OK) continue;
    const int64_t start = std::max<int64_t>(0, at - window / 2);
    std::string bases = around.substr(start, at - start + variant.ref.size() + (window - 1) / 2);
    records.push_back({.bases = bases});
    records.push_back(
        {.bases = std::move(bases.replace(at - start, variant.ref.size(), variant.alt))});
  }
  return records;
}

class Variants final : public Job {
 public:
  struct NamedModel {
    std::string name;
    std::shared_ptr<const Predictor> predictor;
  };

  Variants(v1::ScoreVariantsRequest request, std::vector<NamedModel> models, int64_t memory_bytes)
      : request_(std::move(request)), models_(std::move(models)), memory_bytes_(memory_bytes) {}

  absl::StatusOr<Task> Next(const Context& context) override {
    // Another assembly is then refused before any output.
    constexpr int kFirstBatches = 50;
    if (ended_) return Task();
    const bool is_first = !reader_;
    if (is_first) {
      ENSIG_ASSIGN_OR_RETURN(reader_, VariantReader::Open(SourceOf(request_.variants())));
      ENSIG_ASSIGN_OR_RETURN(genome_,
                             OpenAssembly(SourceOf(request_.genome()), memory_bytes_, context));
    }
    for (int batch = 0; batch < (is_first ? kFirstBatches : 1); ++batch) {
      ENSIG_RETURN_IF_ERROR(ReadBatch());
    }
    ended_ = batches_.empty();
    if (is_first || ended_) ENSIG_RETURN_IF_ERROR(CheckAssembly());
    if (ended_) {
      return Task([this](const Context&) {
        return NotesResponse<v1::ScoreVariantsResponse>(UnscoredNotes());
      });
    }
    Task task = [this, batch = std::move(batches_.front())](const Context& own) {
      return Score(batch, own);
    };
    batches_.pop_front();
    return task;
  }

 private:
  absl::Status ReadBatch() {
    int64_t bases = 0;
    int64_t widest = 0;
    for (const NamedModel& model : models_) {
      bases += 256 + model.predictor->model().window();
      widest = std::max<int64_t>(widest, model.predictor->model().window());
    }
    ENSIG_ASSIGN_OR_RETURN(std::vector<Variant> variants, reader_->Read(1 + (1 << 19) / bases));
    if (!variants.empty()) batches_.emplace_back();
    for (Variant& variant : variants) {
      ENSIG_ASSIGN_OR_RETURN(PlacedVariant placed,
                             Place(std::move(variant), *genome_, widest, reader_->knows_ref()));
      ++counts_[placed.status];
      batches_.back().push_back(std::move(placed));
    }
    return absl::OkStatus();
  }

  // By chance, one allele in four agrees with another assembly, and one of two alleles half the
  // time.
  absl::Status CheckAssembly() const {
    const int64_t wrong = counts_[v1::ROW_STATUS_REF_MISMATCH];
    const int64_t checked =
        wrong + counts_[v1::ROW_STATUS_OK] + counts_[v1::ROW_STATUS_AMBIGUOUS_ALLELES];
    if (wrong * 2 > checked || (!reader_->knows_ref() && checked >= 30 && wrong * 3 > checked)) {
      return BadInput(
          "{} of {} alleles in {} disagree with {}; the two files seem to come from different "
          "assemblies",
          wrong, checked, request_.variants().name(), genome_->name());
    }
    if (ended_ && checked == 0 && counts_[v1::ROW_STATUS_MISSING_SEQUENCE] > 0) {
      return BadInput("{} has none of the sequences that {} names", genome_->name(),
                      request_.variants().name());
    }
    return absl::OkStatus();
  }

  Notes UnscoredNotes() const {
    Notes notes;
    notes.Add("missing_sequence", "alleles on sequences that the genome lacks",
              counts_[v1::ROW_STATUS_MISSING_SEQUENCE]);
    notes.Add("ref_mismatch", "alleles whose reference disagrees with the genome",
              counts_[v1::ROW_STATUS_REF_MISMATCH]);
    notes.Add("unsupported_allele", "alleles that are not plain bases",
              counts_[v1::ROW_STATUS_UNSUPPORTED_ALLELE]);
    notes.Add("ambiguous_alleles",
              "indels where either allele could be the reference; VCF says which",
              counts_[v1::ROW_STATUS_AMBIGUOUS_ALLELES]);
    return notes;
  }

  Responses Score(std::span<const PlacedVariant> variants, const Context& context) const {
    std::vector<std::vector<std::optional<double>>> scores;
    scores.reserve(models_.size());
    for (const NamedModel& model : models_) {
      scores.push_back(
          model.predictor->Score(Windows(variants, model.predictor->model().window()), context));
    }
    auto response = std::make_shared<v1::ScoreVariantsResponse>();
    for (const NamedModel& model : models_) response->add_models(model.name);
    size_t next = 0;
    for (const auto& [variant, status, around, at] : variants) {
      v1::VariantScores& row = *response->add_variants();
      row.set_chromosome(variant.chromosome);
      row.set_position(variant.position);
      row.set_id(variant.id);
      row.set_ref(variant.ref);
      row.set_alt(variant.alt);
      for (size_t m = 0; m < models_.size(); ++m) {
        v1::VariantEffect& effect = *row.add_effects();
        effect.set_status(status);
        if (status == v1::ROW_STATUS_OK) {
          SetEffect(scores[m][next], scores[m][next + 1], models_[m].predictor->model(), effect);
        }
      }
      next += status == v1::ROW_STATUS_OK ? 2 : 0;
    }
    return {response};
  }

  static void SetEffect(std::optional<double> ref, std::optional<double> alt,
                        const v1::Model& model, v1::VariantEffect& effect) {
    if (!ref || !alt) {
      effect.set_status(v1::ROW_STATUS_NO_USABLE_WINDOW);
      return;
    }
    effect.set_delta(*alt - *ref);
    const auto& usual = model.substitution_effects();
    if (usual.empty()) return;
    const auto smaller =
        std::lower_bound(usual.begin(), usual.end(), std::abs(effect.delta())) - usual.begin();
    effect.set_percentile(100.0 * static_cast<double>(smaller) / usual.size());
  }

  v1::ScoreVariantsRequest request_;
  std::vector<NamedModel> models_;
  int64_t memory_bytes_;
  std::optional<VariantReader> reader_;
  std::unique_ptr<Assembly> genome_;
  std::deque<std::vector<PlacedVariant>> batches_;
  std::array<int64_t, v1::RowStatus_ARRAYSIZE> counts_{};
  bool ended_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Job>> VariantsJob(const v1::ScoreVariantsRequest& request,
                                                 int64_t memory_bytes) {
  if (!request.has_genome()) return BadInput("--genome FASTA is required");
  ENSIG_RETURN_IF_ERROR(CheckRange("the number of models", request.models_size(), 1, 200));
  std::vector<Variants::NamedModel> models;
  std::set<std::string> names;
  for (const v1::File& file : request.models()) {
    ENSIG_ASSIGN_OR_RETURN(const auto predictor, Predictor::Load(SourceOf(file)));
    names.insert(models.emplace_back(predictor->model().contrast(), predictor).name);
  }
  for (int m = 0; m < request.models_size() && names.size() < models.size(); ++m) {
    models[m].name = request.models(m).name();
  }
  return std::make_unique<Variants>(request, std::move(models), memory_bytes);
}

}  // namespace ensig
