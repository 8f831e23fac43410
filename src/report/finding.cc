#include "ensig/report/finding.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "fmt/format.h"

namespace ensig {
namespace {

std::string Counted(int count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string_view ControlsInWords(v1::ControlSource source) {
  switch (source) {
    case v1::CONTROL_SOURCE_GENOME:
      return "genomic windows matched in length and GC";
    case v1::CONTROL_SOURCE_MUTATE:
      return "mutated copies";
    case v1::CONTROL_SOURCE_SHUFFLE:
      return "shuffled copies";
    case v1::CONTROL_SOURCE_LABELS:
      return "rows with other labels";
    default:
      return "controls";
  }
}

std::string AurocInWords(const v1::Performance& performance) {
  std::string text = fmt::format("AUROC {:.3f}", performance.mean().auroc());
  if (performance.has_low()) {
    text += fmt::format(" (95% interval {:.3f} to {:.3f})", performance.low().auroc(),
                        performance.high().auroc());
  }
  return text;
}

std::string Verdict(const v1::ContrastResult& result) {
  const v1::Performance& performance = result.performances(0);
  if (!result.signature().found()) {
    return fmt::format(
        "There is no signature: on held-out records, {} cannot be told from chance (0.5).",
        AurocInWords(performance));
  }
  return fmt::format(
      "A signature of {} tells them apart with {}, MCC {:.3f} and accuracy {:.1f}%, "
      "on the test parts of {}.",
      Counted(performance.size(), "motif"), AurocInWords(performance), performance.mean().mcc(),
      100 * performance.mean().accuracy(), Counted(performance.runs(), "run"));
}

void AddTrainingVerdicts(v1::ContrastResult& result) {
  for (const v1::Performance& row : result.performances()) {
    if (row.baseline()) continue;
    const std::string figures =
        fmt::format("{}, MCC {:.3f} and accuracy {:.1f}%", AurocInWords(row), row.mean().mcc(),
                    100 * row.mean().accuracy());
    const bool like_chance = row.has_low() && row.low().auroc() <= 0.5;
    result.add_finding(row.independent()
                           ? fmt::format("On the independent test, the saved {} model has {}.",
                                         row.learner(), figures)
                           : fmt::format("Over {}, the {} model has {}{}.",
                                         Counted(row.runs(), "held-out fold"), row.learner(),
                                         figures,
                                         like_chance ? ", which cannot be told from chance" : ""));
  }
  if (result.performances().empty()) {
    result.add_finding("The model was fitted on all records, and not validated.");
  }
  if (result.has_out_of_bag_accuracy()) {
    result.add_finding(
        fmt::format("Its out-of-bag accuracy is {:.1f}%.", 100 * result.out_of_bag_accuracy()));
  }
  if (result.unconverged()) {
    result.add_finding("Its fit did not fully converge; a smaller -C converges sooner.");
  }
  if (result.has_settings()) {
    result.add_finding(fmt::format("It has C = {:g}, smoothing {:g} and focus {:g}.",
                                   result.settings().cost(), result.settings().smoothing(),
                                   result.settings().focus()));
  }
}

void AddLeadingMotifs(v1::ContrastResult& result) {
  constexpr size_t kShown = 6;
  for (const bool enriched : {true, false}) {
    std::vector<std::string> motifs;
    for (const v1::SignatureMotif& motif : result.signature().motifs()) {
      if ((motif.log2_enrichment() > 0) == enriched && motifs.size() < kShown) {
        motifs.push_back(
            fmt::format("{} ({:.2f}x)", motif.motif(), std::exp2(motif.log2_enrichment())));
      }
    }
    if (motifs.empty()) continue;
    result.add_finding(fmt::format("Leading {} motifs: {}.", enriched ? "enriched" : "depleted",
                                   fmt::join(motifs, ", ")));
  }
}

void AddBaselines(v1::ContrastResult& result) {
  const std::map<std::string, std::string_view> words = {{"gc", "GC content"},
                                                         {"cpg", "CpG frequency"},
                                                         {"length", "length"},
                                                         {"repeat", "repeat share"}};
  std::vector<std::string> parts;
  const v1::Performance* best = nullptr;
  for (const v1::Performance& baseline : result.performances()) {
    if (!baseline.baseline() || baseline.independent() != result.performances(0).independent()) {
      continue;
    }
    parts.push_back(
        fmt::format("{} {:.3f}", words.at(baseline.features()), baseline.mean().auroc()));
    if (best == nullptr || baseline.mean().auroc() > best->mean().auroc()) best = &baseline;
  }
  if (best == nullptr) return;
  std::string text = fmt::format("Baselines, each alone, reach AUROC: {}.", fmt::join(parts, ", "));
  const double lead = result.performances(0).mean().auroc() - 0.5;
  const double share = std::max(0.0, best->mean().auroc() - 0.5) / lead;
  if ((!result.has_signature() || result.signature().found()) && lead > 0) {
    text +=
        share >= 1
            ? fmt::format(" So {} alone does at least as well.", words.at(best->features()))
            : fmt::format(" The best of them gives {:.0f}% of the lead over chance.", 100 * share);
  }
  result.add_finding(text);
}

// A consensus has many contrasts, so each gets one line.
std::string OneLine(const v1::ContrastResult& result) {
  std::vector<std::string> parts;
  for (const v1::Performance& row : result.performances()) {
    parts.push_back(fmt::format("{} {:.3f}", row.features(), row.mean().accuracy()));
  }
  return fmt::format("{} ({} against {}), accuracy: {}", result.name(), result.positives(),
                     result.controls(), fmt::join(parts, ", "));
}

void AddConsensusTable(v1::Summary& summary) {
  constexpr std::string_view kRow = "{:>5} {:>6} {:>6}  {:<17}{:<18}{:<22}{}";
  summary.add_finding(
      "Accuracy on the hold-out / by cross-validation, averaged over the down-samplings:");
  summary.add_finding(fmt::format(kRow, "width", "shared", "unique", "features", "shared-vs-unique",
                                  "shared-vs-background", "unique-vs-background"));
  int clear = 0;
  for (const v1::ConsensusRow& row : summary.consensus().rows()) {
    const auto cell = [&](int kind) {
      return fmt::format("{:.3f} / {:.3f}", row.contrasts(kind).holdout(),
                         row.contrasts(kind).cross_validated());
    };
    summary.add_finding(fmt::format(kRow, row.width(), row.shared(), row.unique(), row.features(),
                                    cell(0), cell(1), cell(2)));
    const v1::ConsensusComparison& pair = row.comparisons(0);
    clear += pair.difference() > 0 && (pair.has_p() ? pair.p() < 0.05 : pair.low() > 0) ? 1 : 0;
  }
  summary.add_finding(
      fmt::format("In {} of {}, shared regions are significantly easier to tell from background "
                  "than from unique ones.",
                  clear, Counted(summary.consensus().rows_size(), "row")));
}

void AddFamilies(v1::Summary& summary) {
  constexpr int kShown = 8;
  const auto& families = summary.enrichment().families();
  int enriched = 0;
  for (const v1::MotifFamily& family : families) enriched += family.factors_size();
  summary.add_finding(fmt::format("{} of {} enriched (E <= 0.05){}", enriched,
                                  Counted(summary.enrichment().motifs_size(), "known motif"),
                                  families.empty() ? "." : ". The leading families:"));
  for (const v1::MotifFamily& family : families | std::views::take(kShown)) {
    const int others = family.factors_size() - 4;
    std::string line = fmt::format(
        "{}{}",
        fmt::join(family.factors().begin(), family.factors().end() - std::max(0, others), ", "),
        others > 0 ? fmt::format(" and {} more", others) : "");
    for (const v1::RankedMotif& held : family.signature_motifs()) {
      line += (&held == &family.signature_motifs(0) ? "; its sites hold " : ", ") + held.motif();
    }
    summary.add_finding(line);
  }
}

}  // namespace

void AddStudyFinding(v1::Summary& summary) {
  if (!summary.consensus().rows().empty()) AddConsensusTable(summary);
  if (summary.has_enrichment()) AddFamilies(summary);
}

void AddFinding(const v1::StudySpec& spec, v1::ContrastResult& result) {
  if (spec.has_consensus()) {
    result.add_finding(OneLine(result));
    return;
  }
  const v1::ControlSource source = spec.controls().source();
  result.add_finding(fmt::format("{}: {} against {} {}.", result.name(),
                                 Counted(result.positives(), "positive"),
                                 fmt::group_digits(result.controls()), ControlsInWords(source)));
  result.has_signature() ? result.add_finding(Verdict(result)) : AddTrainingVerdicts(result);
  AddLeadingMotifs(result);
  AddBaselines(result);
  if (source == v1::CONTROL_SOURCE_MUTATE || source == v1::CONTROL_SOURCE_SHUFFLE) {
    result.add_finding(
        "Synthetic controls tell real DNA from artificial DNA, not enhancers from the rest.");
  }
  if (!result.has_signature()) return;
  if (spec.protocol() == v1::PROTOCOL_PUBLISHED) {
    result.add_finding(
        "The published protocol ranks motifs and picks the size with the test records, so its "
        "figures are optimistic.");
  } else if (!result.performances(0).has_low()) {
    result.add_finding("One run gives no interval, so this may be chance.");
  }
}

}  // namespace ensig
