#include "ensig/study/spec.h"

#include <filesystem>
#include <set>

#include "absl/strings/strip.h"
#include "ensig/controls/simulation.h"
#include "ensig/genome/fragments.h"
#include "ensig/genome/selection.h"
#include "ensig/runtime/limits.h"
#include "ensig/text/table_writer.h"
#include "src/study/method_spec.h"

namespace ensig {
namespace {

absl::Status ResolveInputs(v1::StudySpec& spec) {
  const bool is_consensus = spec.analysis() == v1::ANALYSIS_CONSENSUS;
  const bool takes_many =
      spec.analysis() == v1::ANALYSIS_ATLAS || spec.analysis() == v1::ANALYSIS_COMPARE;
  ENSIG_RETURN_IF_ERROR(is_consensus
                            ? CheckRange("the number of inputs", spec.inputs_size(), 2, kMaxCallers)
                            : CheckRange("the number of inputs", spec.inputs_size(), 1,
                                         takes_many ? kMaxContrasts : 1));
  std::set<std::string> names;
  for (v1::Input& input : *spec.mutable_inputs()) {
    if (!input.has_file()) return BadInput("an input has no file");
    if (input.name().empty()) input.set_name(DefaultName(input.file()));
    ENSIG_RETURN_IF_ERROR(CheckRange("the length of a contrast's name", input.name().size(), 1U,
                                     kMaxContrastNameBytes));
    input.set_name(PlainText(input.name()));
    if (!names.insert(input.name()).second) {
      return BadInput("two inputs are named {}; name them with NAME=FILE", Quoted(input.name()));
    }
  }
  // Present even if empty, so that every client's summary is the same.
  return CheckSelection(*spec.mutable_selection(), SplitsTable(spec));
}

absl::StatusOr<v1::ControlSource> DefaultControlSource(const v1::StudySpec& spec) {
  if (spec.controls().has_file()) return v1::CONTROL_SOURCE_FILE;
  const bool only_controls = spec.analysis() == v1::ANALYSIS_CONTROLS;
  if (!spec.selection().positive().empty() && !only_controls && !SplitsTable(spec))
    return v1::CONTROL_SOURCE_LABELS;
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
  if (spec.versus() == v1::VERSUS_OTHERS) {
    return controls.ByteSizeLong() == 0 && !spec.has_motifs()
               ? absl::OkStatus()
               : BadInput("--versus others takes neither controls nor --motifs");
  }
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
  if (is(v1::CONTROL_SOURCE_LABELS) && (spec.selection().positive().empty() || SplitsTable(spec))) {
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

}  // namespace

std::string DefaultName(const v1::File& file) {
  std::filesystem::path path = std::string(absl::StripPrefix(file.name(), "server:"));
  if (path.extension() == ".gz" || path.extension() == ".bgz") path = path.stem();
  return path.stem();
}

absl::StatusOr<v1::StudySpec> ResolveSpec(v1::StudySpec spec) {
  if (spec.analysis() == v1::ANALYSIS_UNSPECIFIED || !v1::Analysis_IsValid(spec.analysis()) ||
      !v1::Protocol_IsValid(spec.protocol()) || !v1::SplitBy_IsValid(spec.split_by()) ||
      !v1::Versus_IsValid(spec.versus()) || !v1::ControlSource_IsValid(spec.controls().source())) {
    return BadInput("analysis must be set, and every enumeration must hold a known value");
  }
  if (!spec.has_seed()) spec.set_seed(1);
  if (spec.has_shard()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("the count of --shard", spec.shard().count(), 1, kMaxShards));
    ENSIG_RETURN_IF_ERROR(
        CheckRange("the index of --shard", spec.shard().index(), 1, spec.shard().count()));
    if (!spec.shards().empty()) return BadInput("a merge takes no --shard");
  }
  if (spec.analysis() == v1::ANALYSIS_SIMULATE) {
    v1::StudySpec own;
    own.set_analysis(spec.analysis());
    own.set_seed(spec.seed());
    own.set_dry_run(spec.dry_run());
    if (spec.has_shard()) *own.mutable_shard() = spec.shard();
    *own.mutable_shards() = spec.shards();
    ENSIG_RETURN_IF_ERROR(ResolveSimulation(*own.mutable_simulation() = spec.simulation()));
    return own;
  }
  if (!IsPublished(spec)) spec.set_protocol(v1::PROTOCOL_RIGOROUS);
  ENSIG_RETURN_IF_ERROR(ResolveInputs(spec));
  const auto is = [&](v1::Analysis analysis) { return spec.analysis() == analysis; };
  if (is(v1::ANALYSIS_ATLAS) && spec.versus() == v1::VERSUS_UNSPECIFIED)
    spec.set_versus(v1::VERSUS_CONTROLS);
  if (!is(v1::ANALYSIS_ATLAS) && spec.versus() != v1::VERSUS_UNSPECIFIED)
    return BadInput("only atlas takes --versus");
  if (!is(v1::ANALYSIS_CONSENSUS)) ENSIG_RETURN_IF_ERROR(ResolveControls(spec));
  if (spec.has_consensus() && !is(v1::ANALYSIS_CONSENSUS)) {
    return BadInput("only a consensus takes consensus options");
  }
  if (spec.has_motifs() != is(v1::ANALYSIS_ENRICH) && !FindsSignatures(spec)) {
    return BadInput("enrich needs --motifs FILE, and only signature and atlas take it too");
  }
  if (spec.split_by() == v1::SPLIT_BY_UNSPECIFIED && !is(v1::ANALYSIS_CONTROLS)) {
    spec.set_split_by(IsPublished(spec) ? v1::SPLIT_BY_RECORD : v1::SPLIT_BY_GROUP);
  }
  ENSIG_RETURN_IF_ERROR(ResolveMethods(spec));
  return spec;
}

}  // namespace ensig
