#include "ensig/study/spec.h"

#include <filesystem>
#include <regex>

#include "ensig/controls/simulation.h"
#include "ensig/features/feature_set.h"
#include "ensig/genome/selection.h"
#include "ensig/learning/learner.h"
#include "ensig/learning/model_file.h"
#include "ensig/ranking/ranker.h"
#include "ensig/runtime/limits.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

bool IsPublished(const v1::StudySpec& spec) { return spec.protocol() == v1::PROTOCOL_PUBLISHED; }

absl::Status ResolveInputs(v1::StudySpec& spec) {
  if (spec.inputs_size() != 1) return BadInput("expected one input, not {}", spec.inputs_size());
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
  }
  return CheckSelection(spec.selection());
}

absl::StatusOr<v1::ControlSource> DefaultControlSource(const v1::StudySpec& spec) {
  if (spec.controls().has_file()) return v1::CONTROL_SOURCE_FILE;
  const bool only_controls = spec.analysis() == v1::ANALYSIS_CONTROLS;
  if (!spec.selection().positive().empty() && !only_controls) return v1::CONTROL_SOURCE_LABELS;
  if (IsPublished(spec) && spec.analysis() != v1::ANALYSIS_TRAIN) return v1::CONTROL_SOURCE_MUTATE;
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
  if (is(v1::CONTROL_SOURCE_GENOME) && !spec.has_genome())
    return BadInput("--matched needs --genome");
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
  if (spec.features_size() > 1)
    return BadInput("expected one feature set, not {}", spec.features_size());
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
  if (!spec.features().empty())
    return BadInput("--learner gapped takes -l, -k and -d, not --features");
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
  if (options.has_smoothing())
    ENSIG_RETURN_IF_ERROR(CheckRange("--smoothing", options.smoothing(), 0.05, 1));
  return CheckKernel(kernel);
}

absl::Status ResolveTraining(v1::StudySpec& spec) {
  if (spec.learners().empty()) spec.add_learners("logistic");
  if (spec.learners_size() > 1 || !spec.rankers().empty())
    return BadInput("training takes one learner and no ranker");
  ENSIG_RETURN_IF_ERROR(FindLearner(spec.learners(0)).status());
  const bool is_gapped = spec.learners(0) == "gapped";
  if (spec.has_gapped() && !is_gapped)
    return BadInput("-l, -k, -d, -C, --smoothing and --focus need --learner gapped");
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
    ENSIG_RETURN_IF_ERROR(ResolveSimulation(*spec.mutable_simulation()));
    return spec;
  }
  if (!IsPublished(spec)) spec.set_protocol(v1::PROTOCOL_RIGOROUS);
  ENSIG_RETURN_IF_ERROR(ResolveInputs(spec));
  ENSIG_RETURN_IF_ERROR(ResolveControls(spec));
  if (spec.analysis() == v1::ANALYSIS_CONTROLS) return spec;
  if (spec.split_by() == v1::SPLIT_BY_UNSPECIFIED) {
    spec.set_split_by(IsPublished(spec) ? v1::SPLIT_BY_RECORD : v1::SPLIT_BY_GROUP);
  }
  ENSIG_RETURN_IF_ERROR(spec.analysis() == v1::ANALYSIS_TRAIN ? ResolveTraining(spec)
                                                              : ResolveSignature(spec));
  return spec;
}

absl::StatusOr<LoadedFeatures> LoadFeatures(const v1::Features& features) {
  const Source source = SourceOf(features.file());
  if (features.has_file() && IsModelFile(source)) {
    ENSIG_ASSIGN_OR_RETURN(const v1::Model model, ReadModel(source));
    if (!CheckFeatures(model.features()).ok() || model.has_gapped())
      return BadInput("{} has no motifs to reuse", source.name);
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
