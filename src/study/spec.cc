#include "ensig/study/spec.h"

#include <filesystem>
#include <regex>

#include "ensig/controls/simulation.h"
#include "ensig/features/feature_set.h"
#include "ensig/genome/selection.h"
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
  if (IsPublished(spec)) return v1::CONTROL_SOURCE_MUTATE;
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

absl::Status ResolveMethod(v1::StudySpec& spec) {
  if (spec.features().empty()) spec.add_features()->set_name(DefaultFeatures(spec.protocol()));
  if (spec.rankers().empty()) spec.add_rankers(IsPublished(spec) ? "gini" : "forward");
  if (spec.features_size() > 1 || spec.rankers_size() > 1) {
    return BadInput("a signature takes one feature set and one ranker");
  }
  for (const v1::Features& features : spec.features()) {
    if (!features.has_file()) ENSIG_RETURN_IF_ERROR(NamedFeatures(features.name()).status());
  }
  for (const std::string& ranker : spec.rankers())
    ENSIG_RETURN_IF_ERROR(FindRanker(ranker).status());
  if (spec.split_by() == v1::SPLIT_BY_UNSPECIFIED) {
    spec.set_split_by(IsPublished(spec) ? v1::SPLIT_BY_RECORD : v1::SPLIT_BY_GROUP);
  }
  if (!spec.has_runs()) spec.set_runs(IsPublished(spec) ? 300 : 50);
  if (!spec.has_max_size()) spec.set_max_size(400);
  if (!spec.has_keep()) spec.set_keep(0.95);
  ENSIG_RETURN_IF_ERROR(CheckRange("--runs", spec.runs(), 1, kMaxRuns));
  ENSIG_RETURN_IF_ERROR(CheckRange("--max-size", spec.max_size(), 1, kMaxFeatures));
  return CheckRange("--keep", spec.keep(), 0, 1);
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
  if (spec.analysis() != v1::ANALYSIS_CONTROLS) ENSIG_RETURN_IF_ERROR(ResolveMethod(spec));
  return spec;
}

absl::StatusOr<LoadedFeatures> LoadFeatures(const v1::Features& features) {
  const Source source = SourceOf(features.file());
  if (features.has_file() && IsModelFile(source)) {
    ENSIG_ASSIGN_OR_RETURN(const v1::Model model, ReadModel(source));
    if (!CheckFeatures(model.features()).ok())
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
