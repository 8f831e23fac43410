#include <vector>

#include "ensig/study/spec.h"
#include "fmt/format.h"
#include "src/report/repetition.h"
#include "src/report/words.h"

namespace ensig {
namespace {

using Sentences = std::vector<std::string>;

void AddRecords(const v1::StudySpec& spec, Sentences& text) {
  if (spec.has_simulation()) {
    const v1::Simulation& own = spec.simulation();
    text.push_back(
        fmt::format("Random sequences of {} bases with a GC share of {:g} were drawn, and {} "
                    "planted {} times each in every enhancer.",
                    own.length(), own.gc(), fmt::join(own.motifs(), " and "), own.copies()));
    return;
  }
  if (spec.has_consensus()) {
    text.push_back(fmt::format(
        "The intervals of {} were intersected {}, and shared, unique and background windows were "
        "drawn for each width and pair of thresholds.",
        Counted(spec.inputs_size(), "caller"),
        IsPublished(spec) ? "after resizing" : "as they were called, with one window a locus"));
    return;
  }
  if (spec.selection().has_width())
    text.push_back(fmt::format("Records were resized to {} bases.", spec.selection().width()));
  if (!spec.selection().drop_overlapping().empty())
    text.emplace_back("Records that overlapped the excluded intervals were dropped.");
  std::string controls(ControlsInWords(spec));
  if (spec.controls().has_file()) controls = "the records of " + spec.controls().file().name();
  if (spec.controls().has_mutation_rate())
    controls +=
        fmt::format(", each base changed with probability {:g}", spec.controls().mutation_rate());
  if (spec.controls().source() == v1::CONTROL_SOURCE_SHUFFLE)
    controls += " with the same dinucleotide counts";
  text.push_back(fmt::format("The controls were {}.", controls));
}

std::string SplitInWords(const v1::StudySpec& spec) {
  const std::string_view whole = spec.split_by() == v1::SPLIT_BY_RECORD ? ""
                                 : spec.split_by() == v1::SPLIT_BY_GROUP
                                     ? ", with overlapping and repeated records kept together"
                                     : ", with whole chromosomes kept together";
  if (spec.has_consensus())
    return fmt::format(
        "Accuracy was measured on a 20% hold-out and by five-fold cross-validation, on five "
        "down-samplings to equal classes{}.",
        whole);
  if (spec.analysis() == v1::ANALYSIS_TRAIN)
    return fmt::format("The model was validated by {} of five-fold cross-validation{}.",
                       Counted(spec.runs(), "round"), whole);
  const std::string_view parts = !FindsSignatures(spec) ? "60% for training and 40% for testing"
                                 : IsPublished(spec)
                                     ? "20% for training and 80% for testing"
                                     : "60% for training, 20% for validation and 20% for testing";
  return fmt::format("In each of {}, the records were split at random into {}{}.",
                     Counted(spec.runs(), "run"), parts, whole);
}

void AddSweep(const v1::StudySpec& spec, Sentences& text) {
  const std::string& features =
      spec.features(0).has_file() ? spec.features(0).file().name() : spec.features(0).name();
  text.push_back(fmt::format(
      "The motif frequencies of {} were ranked by {} on {}, and {} logistic regressions were "
      "fitted on the top 1, 2, 3, and so on, up to {}.",
      features, fmt::join(spec.rankers(), ", by "),
      IsPublished(spec) ? "all records" : "each training part",
      IsPublished(spec) ? "unpenalised" : "ridge-penalised, class-balanced", spec.max_size()));
  text.push_back(IsPublished(spec)
                     ? "The larger class was down-sampled, and the signature has the size with the "
                       "best mean test MCC."
                     : fmt::format("Each run took the smallest size that kept {:g}% of the best "
                                   "validation AUROC's lead over 0.5; the signature has the median "
                                   "of those sizes, and is ranked on all records.",
                                   100 * spec.keep()));
}

void AddLearners(const v1::Summary& summary, Sentences& text) {
  const v1::StudySpec& spec = summary.study();
  std::vector<std::string> features;
  for (const v1::Features& set : spec.features())
    features.push_back(set.has_file() ? set.file().name() : set.name());
  if (spec.has_gapped()) {
    const v1::GappedKernel& kernel = spec.gapped().kernel();
    features.push_back(
        fmt::format("gapped k-mers (l = {}, k = {}, d = {})", kernel.l(), kernel.k(), kernel.d()));
  }
  text.push_back(fmt::format("The features were {}, and the learners {}.",
                             fmt::join(features, ", "), fmt::join(spec.learners(), ", ")));
  if (!spec.rankers().empty())
    text.emplace_back("Each signature was chosen afresh inside the training part.");
  if (spec.grid())
    text.push_back(
        fmt::format("The numbers of neighbours and of trees were chosen by GM {}.",
                    IsPublished(spec) ? "on the test parts" : "inside each training part"));
  if (spec.has_test())
    text.emplace_back("The model of all records was then tested on an independent set.");
}

}  // namespace

std::string MethodsParagraph(const v1::Summary& summary) {
  const v1::StudySpec& spec = summary.study();
  Sentences text = {fmt::format("The study was run with ensig {}{}, and the seed {}.",
                                summary.version(),
                                !spec.has_runs()    ? ""
                                : IsPublished(spec) ? " under its published protocol"
                                                    : " under its rigorous protocol",
                                spec.seed())};
  AddRecords(spec, text);
  if (spec.runs() > 0) text.push_back(SplitInWords(spec));
  if (!summary.contrasts().empty()) {
    FindsSignatures(spec) ? AddSweep(spec, text) : AddLearners(summary, text);
    const v1::ContrastResult& first = summary.contrasts(0);
    if (!first.performances().empty() && first.performances(0).has_low() && !spec.has_consensus()) {
      text.emplace_back("Intervals are 95% corrected resampled t intervals (Nadeau and Bengio).");
    }
    if (!first.comparisons().empty())
      text.emplace_back(
          "All methods saw the same splits, and were compared by Vargha and Delaney's A.");
    if (!first.performances().empty())
      text.emplace_back(
          "As baselines, GC content, CpG frequency, length and, in soft-masked DNA, repeat share "
          "were each tested alone.");
  }
  if (spec.has_motifs()) {
    text.push_back(
        fmt::format("The motifs of {} were tested by Simple Enrichment Analysis (Bailey and "
                    "Grant), with thresholds chosen on a tenth of the records.",
                    spec.motifs().name()));
  }
  return fmt::to_string(fmt::join(text, " "));
}

}  // namespace ensig
