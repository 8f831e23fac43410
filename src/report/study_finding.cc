#include <algorithm>
#include <ranges>

#include "ensig/numeric/ordering.h"
#include "ensig/report/finding.h"
#include "ensig/study/consensus.h"
#include "ensig/study/spec.h"
#include "fmt/format.h"
#include "src/report/words.h"

namespace ensig {
namespace {

void AddConsensus(v1::Summary& summary) {
  const auto& rows = summary.consensus().rows();
  for (int kind = 0; kind < rows[0].contrasts_size(); ++kind) {
    const auto accuracy = [&](const v1::ConsensusRow& row) {
      return row.contrasts(kind).cross_validated();
    };
    const auto [low, high] = std::ranges::minmax(rows | std::views::transform(accuracy));
    summary.add_finding(fmt::format("For {}, cross-validated accuracy is {:.3f}{}.",
                                    rows[0].contrasts(kind).contrast(), low,
                                    rows.size() > 1 ? fmt::format(" to {:.3f}", high) : ""));
  }
  const auto clear = std::ranges::count_if(rows, [](const v1::ConsensusRow& row) {
    const v1::ConsensusComparison& pair = row.comparisons(0);
    return pair.difference() > 0 && (pair.has_p() ? pair.p() < 0.05 : pair.low() > 0);
  });
  summary.add_finding(
      fmt::format("In {} of {} of the consensus table, shared regions are significantly easier to "
                  "tell from background than from unique ones.",
                  clear, Counted(rows.size(), "row")));
}

void AddAtlas(v1::Summary& summary) {
  const v1::AtlasResult& atlas = summary.atlas();
  const int types = atlas.signatures().names_size();
  std::vector<const v1::ContrastResult*> found;
  std::vector<int64_t> sizes;
  double auroc = 0;
  double baseline = 0;
  for (const v1::ContrastResult& type : summary.contrasts() | std::views::take(types)) {
    if (!type.signature().found()) continue;
    found.push_back(&type);
    sizes.push_back(type.signature().motifs_size());
    auroc += type.performances(0).mean().auroc();
    baseline += BestBaseline(type)->mean().auroc();
  }
  summary.add_finding(
      fmt::format("Against {}, {} of {} {} a signature{}.", ControlsInWords(summary.study()),
                  found.size(), Counted(types, "cell type"), found.size() == 1 ? "has" : "have",
                  summary.skipped().empty()
                      ? ""
                      : fmt::format("; {} more had too few records", summary.skipped_size())));
  if (!found.empty()) {
    const v1::ContrastResult& best = *std::ranges::max(
        found, {}, [](const auto* type) { return type->performances(0).mean().auroc(); });
    const auto count = static_cast<double>(found.size());
    summary.add_finding(
        fmt::format("These have a median of {} and a mean AUROC of {:.3f}, where the best baseline "
                    "alone reaches {:.3f}. {} is the clearest, with {}.",
                    Counted(static_cast<int>(Median(sizes)), "motif"), auroc / count,
                    baseline / count, best.name(), AurocInWords(best.performances(0))));
    std::vector<std::string> motifs;
    for (const v1::MotifFrequency& row : atlas.frequencies() | std::views::take(6)) {
      if (row.cell_types() > 0)
        motifs.push_back(fmt::format("{} ({})", row.motif(), row.cell_types()));
    }
    summary.add_finding(
        fmt::format("The motifs that most cell types chose: {}.", fmt::join(motifs, ", ")));
  }
  if (!atlas.pooled().empty()) {
    const v1::ContrastResult& pooled = summary.contrasts(types);
    summary.add_finding(
        fmt::format("All cell types together have {}, with {}.",
                    pooled.signature().found()
                        ? "a signature of " + Counted(pooled.signature().motifs_size(), "motif")
                        : "no signature",
                    AurocInWords(pooled.performances(0))));
  }
  for (std::string& caveat : Caveats(summary.study())) summary.add_finding(std::move(caveat));
}

constexpr int kShownFamilies = 8;

void AddFactors(v1::Summary& summary) {
  int enriched = 0;
  std::vector<std::string> leaders;
  for (const v1::MotifFamily& family : summary.enrichment().families()) {
    enriched += family.factors_size();
    if (std::ssize(leaders) < kShownFamilies) leaders.push_back(family.factors(0));
  }
  summary.add_finding(fmt::format("{} of {} enriched (E <= 0.05){}{}.", enriched,
                                  Counted(summary.enrichment().motifs_size(), "known motif"),
                                  leaders.empty() ? "" : ", led by the families of ",
                                  fmt::join(leaders, ", ")));
}

std::string FamilyInWords(const v1::MotifFamily& family) {
  const int others = std::max(0, family.factors_size() - 4);
  std::string line = fmt::format(
      "{}{}", fmt::join(family.factors().begin(), family.factors().end() - others, ", "),
      others > 0 ? fmt::format(" and {} more", others) : "");
  for (const v1::RankedMotif& held : family.signature_motifs()) {
    line += (&held == &family.signature_motifs(0) ? "; its sites hold " : ", ") + held.motif();
  }
  return line;
}

// Of a study that fits nothing.
std::string WhatWasMade(const v1::Summary& summary) {
  const v1::StudySpec& spec = summary.study();
  const int each = summary.cost().records() / 2;
  if (spec.has_simulation())
    return fmt::format("{} and as many controls were simulated.", Counted(each, "enhancer"));
  if (!spec.has_consensus())
    return fmt::format("{} {} were made, one for each positive.", fmt::group_digits(each),
                       ControlsInWords(spec));
  return fmt::format("{} were intersected, giving {}.", Counted(spec.inputs_size(), "caller"),
                     summary.consensus().sets().empty()
                         ? "their fragments"
                         : Counted(summary.consensus().sets_size(), "region set"));
}

}  // namespace

std::vector<std::string> ClosingLines(const v1::Summary& summary) {
  constexpr std::string_view kRow = "{:>5} {:>6} {:>6}  {:<17}{:<18}{:<22}{}";
  std::vector<std::string> lines;
  if (!summary.consensus().rows().empty()) {
    lines = {"Accuracy on the hold-out / by cross-validation, averaged over the down-samplings:",
             fmt::format(kRow, "width", "shared", "unique", "features", kConsensusKinds[0],
                         kConsensusKinds[1], kConsensusKinds[2])};
  }
  for (const v1::ConsensusRow& row : summary.consensus().rows()) {
    const auto cell = [&](int kind) {
      return fmt::format("{:.3f} / {:.3f}", row.contrasts(kind).holdout(),
                         row.contrasts(kind).cross_validated());
    };
    lines.push_back(fmt::format(kRow, row.width(), row.shared(), row.unique(), row.features(),
                                cell(0), cell(1), cell(2)));
  }
  lines.insert(lines.end(), summary.finding().begin(), summary.finding().end());
  for (const v1::MotifFamily& family :
       summary.enrichment().families() | std::views::take(kShownFamilies))
    lines.push_back(FamilyInWords(family));
  return lines;
}

void AddStudyFinding(v1::Summary& summary) {
  if (summary.study().dry_run()) return;
  if (const v1::Shard& shard = summary.study().shard(); shard.count() > 0) {
    summary.add_finding(fmt::format("Shard {} of {} is done; `ensig merge` joins them all.",
                                    shard.index(), shard.count()));
    return;
  }
  if (!summary.consensus().rows().empty()) AddConsensus(summary);
  if (summary.has_atlas()) AddAtlas(summary);
  if (summary.study().analysis() == v1::ANALYSIS_COMPARE && summary.contrasts_size() > 1) {
    for (const v1::ContrastResult& contrast : summary.contrasts() | std::views::take(12)) {
      summary.add_finding(contrast.name() + ": " + contrast.finding(1));
    }
  }
  if (summary.has_enrichment()) AddFactors(summary);
  if (summary.contrasts().empty() && summary.finding().empty())
    summary.add_finding(WhatWasMade(summary));
}

}  // namespace ensig
