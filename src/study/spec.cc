#include "ensig/study/spec.h"

#include <filesystem>
#include <set>

#include "ensig/controls/simulation.h"
#include "ensig/features/feature_set.h"
#include "ensig/genome/selection.h"
#include "ensig/learning/learner.h"
#include "ensig/learning/model_file.h"
#include "ensig/ranking/ranker.h"
#include "ensig/runtime/limits.h"
#include "ensig/study/consensus.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

bool IsPublished(const v1::StudySpec& spec) { return spec.protocol() == v1::PROTOCOL_PUBLISHED; }

absl::Status ResolveInputs(v1::StudySpec& spec) {
  const bool is_consensus = spec.analysis() == v1::ANALYSIS_CONSENSUS;
  ENSIG_RETURN_IF_ERROR(CheckRange("the number of inputs", spec.inputs_size(), is_consensus ? 2 : 1,
                                   is_consensus ? kMaxCallers : 1));
  std::set<std::string> names;
  for (v1::Input& input : *spec.mutable_inputs()) {
    if (!input.has_file()) return BadInput("an input has no file");
    if (input.name().empty()) {
      std::filesystem::path file = input.file().name();
      if (file.extension() == ".gz" || file.extension() == ".bgz") file = file.stem();
      input.set_name(file.stem());
    }
    ENSIG_RETURN_IF_ERROR(
        CheckRange("the length of a contrast's name", input.name().size(), 1U, 200U));
    input.set_name(PlainText(input.name()));
    if (!names.insert(input.name()).second) {
      return BadInput("two inputs are named {}; name them with NAME=FILE", Quoted(input.name()));
    }
  }
  return CheckSelection(spec.selection());
}

absl::StatusOr<v1::ControlSource> DefaultControlSource(const v1::StudySpec& spec) {
  if (spec.controls().has_file()) return v1::CONTROL_SOURCE_FILE;
  const bool only_controls = spec.analysis() == v1::ANALYSIS_CONTROLS;
  if (!spec.selection().positive().empty() && !only_controls) return v1::CONTROL_SOURCE_LABELS;
  if (IsPublished(spec) && spec.analysis() != v1::ANALYSIS_TRAIN &&
      spec.analysis() != v1::ANALYSIS_ENRICH) {
    return v1::CONTROL_SOURCE_MUTATE;
  }
  if (spec.has_genome()) return v1::CONTROL_SOURCE_GENOME;
  return BadInput(
      "choose the controls for {}:\n"
      "  --genome FASTA               genomic windows of the same length and GC (recommended)\n"
      "  --controls FILE              your own\n"
      "  --label-column C --positive P  the other rows of a table\n"
      "  --synthetic shuffle|mutate   altered copies, which only tell real DNA from artificial",
      spec.inputs(0).file().name());
}

absl::Status ResolveControls(v1::StudySpec& spec) {
  v1::Controls& controls = *spec.mutable_controls();
  if (controls.source() == v1::CONTROL_SOURCE_UNSPECIFIED) {
    ENSIG_ASSIGN_OR_RETURN(const v1::ControlSource source, DefaultControlSource(spec));
    controls.set_source(source);
  }
  const auto is = [&](v1::ControlSource source) { return controls.source() == source; };
  if (is(v1::CONTROL_SOURCE_FILE) != controls.has_file()) {
    return BadInput("choose one source of controls: --controls, --synthetic or --matched");
  }
  if (is(v1::CONTROL_SOURCE_GENOME) && !spec.has_genome()) {
    return BadInput("--matched needs --genome");
  }
  if (is(v1::CONTROL_SOURCE_LABELS) && spec.selection().positive().empty()) {
    return BadInput("controls from labels need --label-column and --positive");
  }
  if (!is(v1::CONTROL_SOURCE_GENOME) && !controls.avoid().empty()) {
    return BadInput("--avoid applies only to controls drawn from the genome");
  }
  if (spec.analysis() == v1::ANALYSIS_CONTROLS &&
      (is(v1::CONTROL_SOURCE_FILE) || is(v1::CONTROL_SOURCE_LABELS))) {
    return BadInput("controls are made from --genome or by --synthetic");
  }
  if (!is(v1::CONTROL_SOURCE_MUTATE)) {
    return controls.has_mutation_rate() ? BadInput("--mutation-rate needs --synthetic mutate")
                                        : absl::OkStatus();
  }
  if (!controls.has_mutation_rate()) controls.set_mutation_rate(0.15);
  return CheckRange("--mutation-rate", controls.mutation_rate(), 0.001, 1);
}

absl::Status ResolveFeatures(v1::StudySpec& spec) {
  if (spec.features().empty()) spec.add_features()->set_name(DefaultFeatures(spec.protocol()));
  if (spec.features_size() > 1) {
    return BadInput("expected one feature set, not {}", spec.features_size());
  }
  return spec.features(0).has_file() ? absl::OkStatus()
                                     : NamedFeatures(spec.features(0).name()).status();
}

absl::Status ResolveSignature(v1::StudySpec& spec) {
  ENSIG_RETURN_IF_ERROR(ResolveFeatures(spec));
  if (spec.rankers().empty()) spec.add_rankers(IsPublished(spec) ? "gini" : "forward");
  if (spec.rankers_size() > 1 || !spec.learners().empty() || spec.has_test()) {
    return BadInput("a signature takes one ranker, and neither a learner nor an independent test");
  }
  ENSIG_RETURN_IF_ERROR(FindRanker(spec.rankers(0)).status());
  if (!spec.has_runs()) spec.set_runs(IsPublished(spec) ? 300 : 50);
  if (!spec.has_max_size()) spec.set_max_size(400);
  if (!spec.has_keep()) spec.set_keep(0.95);
  ENSIG_RETURN_IF_ERROR(CheckRange("--runs", spec.runs(), 1, kMaxRuns));
  ENSIG_RETURN_IF_ERROR(CheckRange("--max-size", spec.max_size(), 1, kMaxFeatures));
  return CheckRange("--keep", spec.keep(), 0, 1);
}

absl::Status ResolveGapped(v1::StudySpec& spec) {
  if (!spec.features().empty()) {
    return BadInput("--learner gapped takes -l, -k and -d, not --features");
  }
  v1::GappedSettings& options = *spec.mutable_gapped()->mutable_settings();
  v1::GappedKernel& kernel = *spec.mutable_gapped()->mutable_kernel();
  if (!kernel.has_l()) kernel.set_l(11);
  if (!kernel.has_k()) kernel.set_k(std::min(7, kernel.l()));
  if (!kernel.has_d()) kernel.set_d(std::min(3, kernel.l() - kernel.k()));
  if (IsPublished(spec) && !options.has_cost()) options.set_cost(1);
  if (IsPublished(spec) && !options.has_smoothing()) options.set_smoothing(1);
  if (IsPublished(spec) && !options.has_focus()) options.set_focus(0);
  ENSIG_RETURN_IF_ERROR(CheckRange("--focus", options.focus(), 0, 10));
  if (options.has_cost()) ENSIG_RETURN_IF_ERROR(CheckRange("-C", options.cost(), 0.001, 1000));
  if (options.has_smoothing()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--smoothing", options.smoothing(), 0.05, 1));
  }
  return CheckKernel(kernel);
}

absl::Status CheckLearnerOptions(const v1::StudySpec& spec) {
  const auto uses = [&](const char* learner) {
    return std::ranges::count(spec.learners(), learner) > 0;
  };
  if (spec.has_gapped() && !uses("gapped")) {
    return BadInput("-l, -k, -d, -C, --smoothing and --focus need --learner gapped");
  }
  if ((spec.has_trees() || spec.importance()) && !uses("forest") && !uses("bagged")) {
    return BadInput("--trees and --importance need --learner forest or bagged");
  }
  if (spec.has_neighbors() && !uses("knn")) return BadInput("--neighbors needs --learner knn");
  if (spec.has_trees()) ENSIG_RETURN_IF_ERROR(CheckRange("--trees", spec.trees(), 1, 10'000));
  return spec.has_neighbors() ? CheckRange("--neighbors", spec.neighbors(), 1, 1000)
                              : absl::OkStatus();
}

absl::Status ResolveConsensus(v1::StudySpec& spec) {
  v1::ConsensusOptions& options = *spec.mutable_consensus();
  if (options.widths().empty()) options.add_widths(500);
  if (!spec.has_runs()) spec.set_runs(1);
  ENSIG_RETURN_IF_ERROR(CheckRange("--runs", spec.runs(), 0, 1));
  for (auto* values :
       {options.mutable_shared(), options.mutable_unique(), options.mutable_widths()}) {
    const std::set<int> distinct(values->begin(), values->end());
    values->Assign(distinct.begin(), distinct.end());
  }
  ENSIG_RETURN_IF_ERROR(CheckRange("the number of widths", options.widths_size(), 1, 50));
  for (const int width : options.widths()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--width", width, 10, 100'000));
  }
  const bool only_fragments =
      spec.runs() == 0 && options.shared().empty() && options.unique().empty();
  if (only_fragments) return absl::OkStatus();
  if (!spec.has_genome() || options.shared().empty() || options.unique().empty()) {
    return BadInput(
        "--genome, --shared and --unique are required, unless --runs 0 asks only for the "
        "fragments");
  }
  for (const int shared : options.shared()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--shared", shared, 2, kMaxCallers));
  }
  for (const int unique : options.unique()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--unique, which is below --shared,", unique, 1,
                                     std::ranges::max(options.shared()) - 1));
  }
  ENSIG_RETURN_IF_ERROR(CheckRange("the number of contrasts",
                                   std::ssize(kConsensusKinds) * kDownSamplings *
                                       options.widths_size() * options.shared_size() *
                                       options.unique_size(),
                                   1, kMaxContrasts));
  if (!spec.rankers().empty() || spec.has_test() || spec.importance() || spec.learners_size() > 1 ||
      spec.features_size() > 8) {
    return BadInput(
        "a consensus takes one learner and up to 8 feature sets, but no ranker, independent test "
        "or importance");
  }
  for (const int k : spec.features().empty() ? std::vector{3, 4} : std::vector<int>()) {
    spec.add_features()->set_name(
        fmt::format("kmers:{}{}", k, IsPublished(spec) ? ":stranded" : ""));
  }
  if (spec.learners().empty()) spec.add_learners("forest");
  if (spec.learners(0) == "gapped") {
    return BadInput("a consensus compares k-mer features, and so takes no gapped learner");
  }
  return FindLearner(spec.learners(0)).status();
}

absl::Status ResolveTraining(v1::StudySpec& spec) {
  if (spec.learners().empty()) spec.add_learners("logistic");
  if (spec.learners_size() > 1 || !spec.rankers().empty()) {
    return BadInput("training takes one learner and no ranker");
  }
  ENSIG_RETURN_IF_ERROR(FindLearner(spec.learners(0)).status());
  const bool is_gapped = spec.learners(0) == "gapped";

  ENSIG_RETURN_IF_ERROR(is_gapped ? ResolveGapped(spec) : ResolveFeatures(spec));
  if (spec.test().has_positives() != spec.test().has_controls()) {
    return BadInput("--test-positives and --test-controls go together");
  }
  if (!spec.has_runs()) spec.set_runs(1);
  return CheckRange("--runs", spec.runs(), 0, kMaxRuns / kFolds);
}

}  // namespace

std::string DefaultFeatures(v1::Protocol protocol) {
  return protocol == v1::PROTOCOL_PUBLISHED ? "tels346" : "kmers:1-4";
}

absl::StatusOr<v1::StudySpec> ResolveSpec(v1::StudySpec spec) {
  if (spec.analysis() == v1::ANALYSIS_UNSPECIFIED || !v1::Analysis_IsValid(spec.analysis()) ||
      !v1::Protocol_IsValid(spec.protocol()) || !v1::SplitBy_IsValid(spec.split_by()) ||
      !v1::ControlSource_IsValid(spec.controls().source())) {
    return BadInput("analysis must be set, and every enumeration must hold a known value");
  }
  if (!spec.has_seed()) spec.set_seed(1);
  if (spec.analysis() == v1::ANALYSIS_SIMULATE) {
    v1::StudySpec own;
    own.set_analysis(spec.analysis());
    own.set_seed(spec.seed());
    own.set_dry_run(spec.dry_run());
    ENSIG_RETURN_IF_ERROR(ResolveSimulation(*own.mutable_simulation() = spec.simulation()));
    return own;
  }
  if (!IsPublished(spec)) spec.set_protocol(v1::PROTOCOL_RIGOROUS);
  ENSIG_RETURN_IF_ERROR(ResolveInputs(spec));
  const auto is = [&](v1::Analysis analysis) { return spec.analysis() == analysis; };
  if (!is(v1::ANALYSIS_CONSENSUS)) ENSIG_RETURN_IF_ERROR(ResolveControls(spec));
  if (spec.has_consensus() && !is(v1::ANALYSIS_CONSENSUS)) {
    return BadInput("only a consensus takes consensus options");
  }
  if (spec.has_motifs() != is(v1::ANALYSIS_ENRICH) && !is(v1::ANALYSIS_SIGNATURE)) {
    return BadInput("enrich needs --motifs FILE, and only signature takes it too");
  }
  if (spec.split_by() == v1::SPLIT_BY_UNSPECIFIED && !is(v1::ANALYSIS_CONTROLS)) {
    spec.set_split_by(IsPublished(spec) ? v1::SPLIT_BY_RECORD : v1::SPLIT_BY_GROUP);
  }
  if (is(v1::ANALYSIS_SIGNATURE)) ENSIG_RETURN_IF_ERROR(ResolveSignature(spec));
  if (is(v1::ANALYSIS_TRAIN)) ENSIG_RETURN_IF_ERROR(ResolveTraining(spec));
  if (is(v1::ANALYSIS_CONSENSUS)) ENSIG_RETURN_IF_ERROR(ResolveConsensus(spec));
  if ((is(v1::ANALYSIS_CONTROLS) || is(v1::ANALYSIS_ENRICH)) &&
      (spec.has_runs() || !spec.features().empty() || !spec.learners().empty() ||
       spec.has_test())) {
    return BadInput("this analysis fits no model, so it takes no runs, features, learner or test");
  }
  ENSIG_RETURN_IF_ERROR(CheckLearnerOptions(spec));
  return spec;
}

absl::StatusOr<LoadedFeatures> LoadFeatures(const v1::Features& features) {
  const Source source = SourceOf(features.file());
  if (features.has_file() && IsModelFile(source)) {
    ENSIG_ASSIGN_OR_RETURN(const v1::Model model, ReadModel(source));
    if (!CheckFeatures(model.features()).ok() || model.has_gapped()) {
      return BadInput("{} has no motifs to reuse", source.name);
    }
    LoadedFeatures loaded{model.features(), {model.chosen_on().begin(), model.chosen_on().end()}};
    loaded.set.set_name(std::filesystem::path(source.name).filename());
    return loaded;
  }
  ENSIG_ASSIGN_OR_RETURN(v1::FeatureSet set, features.has_file() ? ReadMotifFeatures(source)
                                                                 : NamedFeatures(features.name()));
  return LoadedFeatures{.set = std::move(set)};
}

absl::Status ForEachFile(google::protobuf::Message& request,
                         absl::FunctionRef<absl::Status(v1::File&)> visit) {
  if (auto* file = dynamic_cast<v1::File*>(&request)) return visit(*file);
  const google::protobuf::Reflection& reflection = *request.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(request, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    for (int i = 0; i < (field->is_repeated() ? reflection.FieldSize(request, field) : 1); ++i) {
      ENSIG_RETURN_IF_ERROR(ForEachFile(field->is_repeated()
                                            ? *reflection.MutableRepeatedMessage(&request, field, i)
                                            : *reflection.MutableMessage(&request, field),
                                        visit));
    }
  }
  return absl::OkStatus();
}

v1::StudySpec WithoutPaths(v1::StudySpec spec) {
  ForEachFile(spec, [](v1::File& file) {
    file.clear_path();
    return absl::OkStatus();
  }).IgnoreError();
  return spec;
}

}  // namespace ensig
