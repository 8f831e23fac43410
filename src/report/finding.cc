#include "ensig/report/finding.h"

#include <algorithm>
#include <map>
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
  if (result.performances().empty())
    result.add_finding("The model was fitted on all records, and not validated.");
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
    if (!baseline.baseline() || baseline.independent() != result.performances(0).independent())
      continue;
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

}  // namespace

void AddFinding(const v1::StudySpec& spec, v1::ContrastResult& result) {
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
