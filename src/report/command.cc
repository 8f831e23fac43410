#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "ensig/study/spec.h"
#include "fmt/format.h"
#include "src/report/repetition.h"
#include "src/report/words.h"

namespace ensig {
namespace {

std::string Word(const std::string& text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-./:,+").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  return fmt::format("'{}'", absl::StrReplaceAll(text, {{"'", "'\\''"}}));
}

std::string TextOf(const v1::File& file) {
  if (file.name() == "stdin") return "-";
  return (file.name().starts_with('-') ? "./" : "") + file.name();
}
std::string TextOf(const v1::Features& features) {
  return features.has_file() ? TextOf(features.file()) : features.name();
}
std::string TextOf(const auto& value) { return fmt::to_string(value); }

class Line {
 public:
  explicit Line(const v1::StudySpec& spec) : text_("ensig " + CommandOf(spec.analysis())) {}

  void Add(const std::string& word) { text_.append(" ").append(Word(word)); }
  void Flag(bool given, const std::string& flag) {
    if (given) Add(flag);
  }
  void Value(bool given, const std::string& flag, const auto& value) {
    if (!given) return;
    const std::string text = TextOf(value);
    text_ +=
        fmt::format(" {}{}{}", flag, text.starts_with('-') && text != "-" ? "=" : " ", Word(text));
  }
  void Each(const std::string& flag, const auto& values) {
    for (const auto& value : values) Value(true, flag, value);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void AddRecords(const v1::StudySpec& spec, Line& line) {
  for (const v1::Input& input : spec.inputs()) {
    line.Add((input.name() == DefaultName(input.file()) ? "" : input.name() + "=") +
             TextOf(input.file()));
  }
  const v1::Selection& selection = spec.selection();
  line.Value(spec.has_genome(), "--genome", spec.genome());
  line.Value(selection.has_width(), "--width", selection.width());
  line.Value(selection.center() == v1::CENTER_SUMMIT, "--center", "summit");
  line.Value(selection.has_top(), "--top", selection.top());
  line.Each("--drop-overlapping", selection.drop_overlapping());
  line.Value(!selection.label_column().empty(), "--label-column", selection.label_column());
  line.Each("--positive", selection.positive());
  line.Flag(selection.skip_missing(), "--skip-missing");
  line.Flag(selection.partial_genome(), "--partial-genome");
  line.Value(spec.versus() == v1::VERSUS_OTHERS, "--versus", "others");
  const v1::Controls& controls = spec.controls();
  line.Value(controls.has_file(), "--controls", controls.file());
  line.Flag(controls.source() == v1::CONTROL_SOURCE_GENOME, "--matched");
  line.Value(HasSyntheticControls(spec), "--synthetic",
             controls.source() == v1::CONTROL_SOURCE_MUTATE ? "mutate" : "shuffle");
  line.Value(controls.has_mutation_rate(), "--mutation-rate", controls.mutation_rate());
  line.Each("--avoid", controls.avoid());
  line.Each("--shared", spec.consensus().shared());
  line.Each("--unique", spec.consensus().unique());
  line.Each("--width", spec.consensus().widths());
  line.Value(spec.test().has_positives(), "--test-positives", spec.test().positives());
  line.Value(spec.test().has_controls(), "--test-controls", spec.test().controls());
}

void AddMethods(const v1::StudySpec& spec, Line& line) {
  line.Value(true, "--protocol", IsPublished(spec) ? "published" : "rigorous");
  line.Each("--features", spec.features());
  line.Each("--ranker", spec.rankers());
  line.Each("--learner", spec.learners());
  line.Value(true, "--runs", spec.runs());
  line.Value(
      true, "--split-by",
      absl::AsciiStrToLower(v1::SplitBy_Name(spec.split_by()).substr(std::size("SPLIT_BY"))));
  line.Value(spec.has_max_size(), "--max-size", spec.max_size());
  line.Value(spec.has_keep(), "--keep", spec.keep());
  line.Value(spec.has_trees(), "--trees", spec.trees());
  line.Value(spec.has_neighbors(), "--neighbors", spec.neighbors());
  const v1::GappedSettings& settings = spec.gapped().settings();
  line.Value(spec.has_gapped(), "-l", spec.gapped().kernel().l());
  line.Value(spec.has_gapped(), "-k", spec.gapped().kernel().k());
  line.Value(spec.has_gapped(), "-d", spec.gapped().kernel().d());
  line.Value(settings.has_cost(), "-C", settings.cost());
  line.Value(settings.has_smoothing(), "--smoothing", settings.smoothing());
  line.Value(settings.has_focus(), "--focus", settings.focus());
  line.Flag(spec.grid(), "--grid");
  line.Flag(spec.importance(), "--importance");
  line.Flag(spec.save_splits(), "--save-splits");
}

}  // namespace

std::string CommandLineOf(const v1::StudySpec& spec) {
  Line line(spec);
  AddRecords(spec, line);
  if (spec.has_runs()) AddMethods(spec, line);
  const v1::Simulation& simulation = spec.simulation();
  line.Value(simulation.has_records(), "--records", simulation.records());
  line.Value(simulation.has_length(), "--length", simulation.length());
  line.Each("--motif", simulation.motifs());
  line.Value(simulation.has_copies(), "--copies", simulation.copies());
  line.Value(simulation.has_gc(), "--gc", simulation.gc());
  line.Value(spec.has_motifs(), "--motifs", spec.motifs());
  line.Value(true, "--seed", spec.seed());
  line.Value(true, "--out", "repeated");
  return line.text();
}

}  // namespace ensig
