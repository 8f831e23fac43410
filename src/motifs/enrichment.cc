#include "ensig/motifs/enrichment.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ensig/features/encoder.h"
#include "ensig/features/feature_set.h"
#include "ensig/numeric/significance.h"
#include "ensig/sequence/bases.h"
#include "src/motifs/site_scanner.h"

namespace ensig {
namespace {

constexpr double kEnriched = 0.05;
constexpr double kSameFamily = 0.75;

// Some of the sample's members, and how to test a motif on them.
class Part {
 public:
  Part(std::span<const Record> records, const Sample& sample, const std::vector<bool>& chooses,
       bool wanted) {
    for (int32_t at = 0; at < sample.size(); ++at) {
      const int side = at < sample.positives ? 0 : 1;
      lengths_[side] += static_cast<double>(records[sample.rows[at]].bases.size()) /
                        static_cast<double>(side == 0 ? sample.positives : sample.controls());
      if (chooses[at] == wanted) members_[side].push_back(at);
    }
  }

  const std::vector<int32_t>& members(int side) const { return members_[side]; }
  bool is_binomial() const { return std::abs(lengths_[0] / lengths_[1] - 1) > 0.01; }

  EnrichmentTest TestFor(int width) const {
    if (!is_binomial()) return {std::ssize(members_[0]), std::ssize(members_[1])};
    const auto windows = [&](int side) {
      return static_cast<double>(members_[side].size()) * std::max(1.0, lengths_[side] - width + 1);
    };
    return {std::ssize(members_[0]), std::ssize(members_[1]),
            windows(0) / (windows(0) + windows(1))};
  }

  // The scores above 0, descending.
  std::vector<float> Scores(int side, std::span<const Site> sites) const {
    std::vector<float> scores;
    for (const int32_t at : members_[side]) {
      if (sites[at].score > 0) scores.push_back(sites[at].score);
    }
    std::ranges::sort(scores, std::greater());
    return scores;
  }

 private:
  std::array<std::vector<int32_t>, 2> members_;
  std::array<double, 2> lengths_{};
};

// The positive's score that gives the lowest p-value, or 0 if none is above chance.
float BestThreshold(const Part& part, std::span<const Site> sites, int width) {
  const EnrichmentTest test = part.TestFor(width);
  const std::vector<float> positives = part.Scores(0, sites);
  const std::vector<float> controls = part.Scores(1, sites);
  std::vector<std::tuple<double, int64_t, int64_t>> bounds;
  for (int64_t tp = 1, fp = 0; tp <= std::ssize(positives); ++tp) {
    if (tp < std::ssize(positives) && positives[tp] == positives[tp - 1]) continue;
    while (fp < std::ssize(controls) && controls[fp] >= positives[tp - 1]) ++fp;
    if (test.IsAboveChance(tp, fp)) bounds.emplace_back(test.LogProbability(tp, fp), tp, fp);
  }
  std::ranges::sort(bounds);
  std::pair<double, float> best = {0, 0};
  for (const auto& [bound, tp, fp] : bounds) {
    if (bound < best.first) best = std::min(best, {test.LogP(tp, fp), positives[tp - 1]});
  }
  return best.second;
}

struct Tested {
  const Motif* motif = nullptr;
  v1::MotifEnrichment row;
  // Of an enriched motif's sites in the positives: how often each word occurs, and in what share of
  // the sites each of the signature's motifs does.
  std::vector<double> word_counts;
  std::vector<double> shares;
};

// Calls `add` with each feature and its value, for each site.
template <typename Add>
void EncodeSites(const Encoder& encoder, std::span<const Record> sites, Add add) {
  const Matrix<float> values(std::min<int64_t>(256, std::ssize(sites)), encoder.width());
  for (size_t first = 0; first < sites.size(); first += values.rows) {
    const auto some = sites.subspan(first, std::min<size_t>(values.rows, sites.size() - first));
    encoder.Encode(some, values);
    for (int64_t i = 0; i < std::ssize(some); ++i) {
      for (int j = 0; j < values.cols; ++j) add(j, values[i][j]);
    }
  }
}

class Analysis {
 public:
  Analysis(std::span<const Motif> motifs, std::span<const Record> records, const Sample& sample,
           const std::vector<bool>& chooses, const v1::FeatureSet& signature)
      : motifs_(motifs),
        records_(records),
        sample_(sample),
        choosing_(records, sample, chooses, true),
        testing_(records, sample, chooses, false),
        signature_(signature),
        words_(*NamedFeatures("kmers:3-4")),
        word_encoder_(words_),
        signature_encoder_(signature) {}

  Tested Test(const Motif& motif, std::span<const Site> sites) const {
    const float threshold = BestThreshold(choosing_, sites, motif.width());
    const auto passes = [&](int32_t at) {
      return sites[at].score > 0 && sites[at].score >= threshold;
    };
    const auto tp = static_cast<int32_t>(std::ranges::count_if(testing_.members(0), passes));
    const auto fp = static_cast<int32_t>(std::ranges::count_if(testing_.members(1), passes));
    Tested tested{&motif};
    tested.row.set_id(motif.id);
    tested.row.set_name(motif.name);
    tested.row.set_consensus(Consensus(motif));
    tested.row.set_threshold(threshold);
    tested.row.set_true_positives(tp);
    tested.row.set_false_positives(fp);
    tested.row.set_ratio((tp + 1.0) / (std::ssize(testing_.members(0)) + 1) /
                         ((fp + 1.0) / (std::ssize(testing_.members(1)) + 1)));
    tested.row.set_log_p(testing_.TestFor(motif.width()).LogP(tp, fp));
    tested.row.set_log_e(tested.row.log_p() + std::log(motifs_.size()));
    if (tested.row.log_e() > std::log(kEnriched)) return tested;

    std::vector<Record> found;
    for (int32_t at = 0; at < sample_.positives; ++at) {
      if (passes(at)) {
        found.push_back(
            {.bases = records_[sample_.rows[at]].bases.substr(sites[at].start, motif.width())});
      }
    }
    tested.word_counts.resize(word_encoder_.width());
    EncodeSites(word_encoder_, found, [&](int j, float value) {
      tested.word_counts[j] += std::round(
          value * static_cast<float>(motif.width() + 1 - std::ssize(words_.features(j).motifs(0))));
    });
    tested.shares.resize(signature_encoder_.width());
    EncodeSites(signature_encoder_, found, [&](int j, float value) {
      tested.shares[j] += value > 0 ? 1.0 / std::ssize(found) : 0;
    });
    return tested;
  }

  v1::Enrichment Summarize(std::vector<Tested> all) const {
    std::ranges::stable_sort(all, {}, [](const Tested& tested) { return tested.row.log_p(); });
    std::vector<double> log_ps(all.size());
    std::ranges::transform(all, log_ps.begin(),
                           [](const Tested& tested) { return tested.row.log_p(); });
    const std::vector<double> log_qs = LogQValues(log_ps);
    v1::Enrichment enrichment;
    enrichment.set_positives(static_cast<int>(testing_.members(0).size()));
    enrichment.set_controls(static_cast<int>(testing_.members(1).size()));
    enrichment.set_binomial(testing_.is_binomial());
    std::vector<const Tested*> leaders;
    std::vector<double> word_counts(word_encoder_.width());
    for (size_t rank = 0; rank < all.size(); ++rank) {
      const Tested& tested = all[rank];
      (*enrichment.add_motifs() = tested.row).set_log_q(log_qs[rank]);
      if (tested.word_counts.empty()) continue;
      std::ranges::transform(word_counts, tested.word_counts, word_counts.begin(), std::plus());
      const auto family =
          std::ranges::find_if(leaders,
                               [&](const Tested* leader) {
                                 return Similarity(*leader->motif, *tested.motif) >= kSameFamily;
                               }) -
          leaders.begin();
      if (family == std::ssize(leaders)) {
        leaders.push_back(&tested);
        v1::MotifFamily& added = *enrichment.add_families();
        AddSignatureMotifs(tested, added);
        for (const auto& shares : tested.motif->columns) {
          for (const double share : shares) added.add_logo(static_cast<float>(share));
        }
      }
      enrichment.mutable_families(static_cast<int>(family))
          ->add_factors(tested.motif->name.empty() ? tested.motif->id : tested.motif->name);
    }
    for (int j = 0; j < words_.features_size(); ++j) {
      v1::WordCount& word = *enrichment.add_site_words();
      word.set_word(words_.features(j).name());
      word.set_length(static_cast<int>(words_.features(j).motifs(0).size()));
      word.set_count(word_counts[j]);
    }
    return enrichment;
  }

 private:
  // Motifs of one or two bases are in nearly every site.
  void AddSignatureMotifs(const Tested& leader, v1::MotifFamily& family) const {
    for (int j = 0; j < signature_.features_size(); ++j) {
      const v1::Feature& feature = signature_.features(j);
      if (leader.shares[j] < 0.5 || feature.motifs().empty() || feature.motifs(0).size() < 3) {
        continue;
      }
      v1::RankedMotif& held = *family.add_signature_motifs();
      held.set_motif(feature.name());
      held.set_score(leader.shares[j]);
    }
  }

  std::span<const Motif> motifs_;
  std::span<const Record> records_;
  const Sample& sample_;
  Part choosing_;
  Part testing_;
  const v1::FeatureSet& signature_;
  v1::FeatureSet words_;
  Encoder word_encoder_;
  Encoder signature_encoder_;
};

}  // namespace

absl::StatusOr<v1::Enrichment> Enrich(std::span<const Motif> motifs,
                                      std::span<const Record> records, const Sample& sample,
                                      const std::vector<bool>& chooses,
                                      const v1::FeatureSet& signature, const Context& context) {
  std::vector<const Motif*> by_width(motifs.size());
  std::ranges::transform(motifs, by_width.begin(), [](const Motif& motif) { return &motif; });
  std::ranges::stable_sort(by_width, {}, &Motif::width);
  std::vector<std::vector<const Motif*>> batches;
  for (const Motif* motif : by_width) {
    if (batches.empty() || batches.back().size() == SiteScanner::kAtOnce ||
        batches.back()[0]->width() != motif->width()) {
      batches.emplace_back();
    }
    batches.back().push_back(motif);
  }
  const SiteScanner scanner(records, sample);
  const Analysis analysis(motifs, records, sample, chooses, signature);
  std::vector<Tested> tested(motifs.size());
  context.ForEach(std::ssize(batches), [&](int64_t index) {
    const std::vector<const Motif*>& batch = batches[index];
    const auto sites = scanner.BestSites(batch);
    for (size_t m = 0; m < batch.size(); ++m) {
      tested[batch[m] - motifs.data()] = analysis.Test(*batch[m], sites[m]);
    }
  });
  ENSIG_RETURN_IF_ERROR(context.Check());
  return analysis.Summarize(std::move(tested));
}

}  // namespace ensig
