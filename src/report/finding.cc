#include "ensig/report/finding.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "ensig/study/spec.h"
#include "fmt/format.h"
#include "src/report/words.h"

namespace ensig {
namespace {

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

// The compared methods, by their positions, best first.
std::vector<int> ByAuroc(const v1::ContrastResult& result) {
  std::vector<int> order;
  for (int at = 0; at < result.performances_size(); ++at) {
    if (!result.performances(at).baseline()) order.push_back(at);
  }
  std::ranges::stable_sort(order, {},
                           [&](int at) { return -result.performances(at).mean().auroc(); });
  return order;
}

void AddComparison(v1::ContrastResult& result) {
  constexpr size_t kShown = 12;
  const std::vector<int> order = ByAuroc(result);
  const v1::Performance& best = result.performances(order[0]);
  std::string text = fmt::format("The best is {}: {}, GM {:.3f}.", EntryName(best),
                                 AurocInWords(best), best.mean().gm());
  if (best.has_low() && best.low().auroc() <= 0.5) text += " That cannot be told from chance.";
  for (const v1::Comparison& pair : result.comparisons()) {
    if (std::minmax(order[0], order[1]) != std::minmax(pair.first(), pair.second())) continue;
    text += fmt::format(" Against the next, Vargha and Delaney's A is {:.2f}, where 0.5 is a tie.",
                        pair.first() == order[0] ? pair.a().auroc() : 1 - pair.a().auroc());
  }
  result.add_finding(text);
  std::vector<std::string> others;
  for (size_t place = 1; place < std::min(kShown, order.size()); ++place) {
    const v1::Performance& other = result.performances(order[place]);
    others.push_back(fmt::format("{} {:.3f}", EntryName(other), other.mean().auroc()));
  }
  if (!others.empty())
    result.add_finding(fmt::format("Next, by AUROC: {}.", fmt::join(others, ", ")));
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

void AddBaselines(const v1::Performance& model, v1::ContrastResult& result) {
  const std::map<std::string, std::string_view> words = {{"gc", "GC content"},
                                                         {"cpg", "CpG frequency"},
                                                         {"length", "length"},
                                                         {"repeat", "repeat share"}};
  std::vector<std::string> parts;
  const v1::Performance* best = BestBaseline(result);
  for (const v1::Performance& baseline : result.performances()) {
    if (!baseline.baseline() || baseline.independent() != result.performances(0).independent()) {
      continue;
    }
    parts.push_back(
        fmt::format("{} {:.3f}", words.at(baseline.features()), baseline.mean().auroc()));
  }
  if (best == nullptr) return;
  std::string text = fmt::format("Baselines, each alone, reach AUROC: {}.", fmt::join(parts, ", "));
  const double lead = model.mean().auroc() - 0.5;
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

}  // namespace

std::vector<std::string> Caveats(const v1::StudySpec& spec) {
  std::vector<std::string> caveats;
  if (HasSyntheticControls(spec)) {
    caveats.emplace_back(
        "Synthetic controls tell real DNA from artificial DNA, not enhancers from the rest.");
  }
  if (IsPublished(spec) && FindsSignatures(spec)) {
    caveats.emplace_back(
        "The published protocol ranks motifs and picks the size with the test records, so its "
        "figures are optimistic.");
  } else if (IsPublished(spec) && spec.grid()) {
    caveats.emplace_back(
        "The published protocol picks each setting with the test records, so its figures are "
        "optimistic.");
  } else if (FindsSignatures(spec) && spec.runs() == 1) {
    caveats.emplace_back("One run gives no interval, so this may be chance.");
  }
  return caveats;
}

void AddFinding(const v1::StudySpec& spec, v1::ContrastResult& result) {
  if (spec.has_consensus()) {
    result.add_finding(OneLine(result));
    return;
  }

  result.add_finding(fmt::format("{}: {} against {} {}.", result.name(),
                                 Counted(result.positives(), "positive"),
                                 fmt::group_digits(result.controls()), ControlsInWords(spec)));
  const bool is_comparison = spec.analysis() == v1::ANALYSIS_COMPARE;
  if (result.has_signature()) result.add_finding(Verdict(result));
  if (spec.analysis() == v1::ANALYSIS_TRAIN) AddTrainingVerdicts(result);
  AddLeadingMotifs(result);
  if (is_comparison || !result.comparisons().empty()) AddComparison(result);
  if (!result.performances().empty())
    AddBaselines(result.performances(is_comparison ? ByAuroc(result)[0] : 0), result);
  // An atlas gives them once.
  if (spec.analysis() == v1::ANALYSIS_ATLAS) return;
  for (std::string& caveat : Caveats(spec)) result.add_finding(std::move(caveat));
}

}  // namespace ensig
