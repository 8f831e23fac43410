#include "clients/cli/flags.h"

#include <filesystem>

#include "clients/cli/section.h"
#include "ensig/features/feature_set.h"

namespace ensig {
namespace {

void AddGenomeFlags(Section& flags, v1::StudySpec& spec) {
  flags.Value<std::string>("--genome", "FASTA",
                           "Where intervals get their bases, and a study its controls",
                           [&](const auto& path) { *spec.mutable_genome() = FileAt(path); });
  flags.Flag("--skip-missing", "Drop intervals on sequences that the genome lacks",
             [&] { spec.mutable_selection()->set_skip_missing(true); });
  flags.Flag("--partial-genome",
             "The genome's sequences are cut short; drop intervals past their ends",
             [&] { spec.mutable_selection()->set_partial_genome(true); });
}

// FILE, or NAME=FILE.
v1::Input InputAt(const std::string& argument) {
  v1::Input input;
  std::error_code ignored;
  const size_t equals =
      std::filesystem::exists(argument, ignored) ? std::string::npos : argument.rfind('=');
  if (equals != std::string::npos) input.set_name(PlainText(argument.substr(0, equals)));
  *input.mutable_file() = FileAt(argument.substr(equals + 1));
  return input;
}

// In the order of their names, without hidden files, indexes and notes.
std::set<std::filesystem::path> FilesIn(const std::filesystem::path& folder) {
  const std::set<std::string> others = {".fai", ".gzi", ".tbi", ".csi",
                                        ".md",  ".md5", ".ini", ".db"};
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (entry.is_directory() || name.starts_with('.') || name.starts_with("README") ||
        name.ends_with('~') || others.contains(entry.path().extension()))
      continue;
    files.insert(entry.path());
  }
  if (files.empty()) throw CLI::ValidationError(PlainText(folder.string()) + " holds no files");
  return files;
}

// Only a comparison takes several words after one flag, since elsewhere the input may follow.
bool TakesLists(const CLI::App& app) { return app.get_name() == "compare"; }

}  // namespace

void AddInputs(CLI::App& app, Invocation& invocation) {
  const auto add = [&](const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      std::error_code ignored;
      if (!std::filesystem::is_directory(argument, ignored)) {
        *invocation.spec.add_inputs() = InputAt(argument);
        continue;
      }
      for (const auto& path : FilesIn(argument))
        *invocation.spec.add_inputs()->mutable_file() = FileAt(path);
    }
  };
  app.add_option_function<std::vector<std::string>>(
         "INPUT", add, "A file for each set, perhaps as NAME=FILE, or a folder of them")
      ->type_name("")
      ->required();
}

void AddAtlasFlags(CLI::App& app, Invocation& invocation) {
  Section(app, "Method")
      .Choice<v1::Versus>("--versus",
                          {{"controls", v1::VERSUS_CONTROLS}, {"others", v1::VERSUS_OTHERS}},
                          "Controls (the default), or exclusive enhancers against the others'",
                          [&](auto versus) { invocation.spec.set_versus(versus); });
}

void AddComparisonFlags(CLI::App& app, Invocation& invocation) {
  Section(app, "Method").Flag("--grid", "Choose the numbers of neighbours and trees by GM", [&] {
    invocation.spec.set_grid(true);
  });
}

void AddInput(CLI::App& app, Invocation& invocation) {
  const auto add = [&](const std::string& argument) {
    *invocation.spec.add_inputs() = InputAt(argument);
  };
  app.add_option_function<std::string>(
         "INPUT", add, "FASTA, BED or a table, perhaps as NAME=FILE; - is standard input")
      ->type_name("")
      ->required();
}

void AddSelectionFlags(CLI::App& app, Invocation& invocation) {
  v1::Selection& selection = *invocation.spec.mutable_selection();
  Section flags(app, "Choosing records");
  AddGenomeFlags(flags, invocation.spec);
  flags.Value<int>("--width", "N", "Resize each record to N bases",
                   [&](int n) { selection.set_width(n); });
  flags.Choice<v1::Center>("--center",
                           {{"midpoint", v1::CENTER_MIDPOINT}, {"summit", v1::CENTER_SUMMIT}},
                           "What --width resizes about (default midpoint)",
                           [&](auto center) { selection.set_center(center); });
  flags.Value<int>("--top", "N", "Keep the N records with the strongest signal",
                   [&](int n) { selection.set_top(n); });
  flags.Each("--drop-overlapping", "BED", "Drop records that overlap these intervals",
             [&](const auto& path) { *selection.add_drop_overlapping() = FileAt(path); });
  flags.Value<std::string>("--label-column", "NAME|N", "The column of labels or activities",
                           [&](const auto& name) { selection.set_label_column(PlainText(name)); });
  flags.Each("--positive", "LABEL", "A positive label, or a threshold such as '>=1.5'",
             [&](const auto& label) { selection.add_positive(PlainText(label)); });
}

void AddControlFlags(CLI::App& app, Invocation& invocation) {
  v1::Controls& controls = *invocation.spec.mutable_controls();
  Section flags(app, "Controls (by default, matched windows of --genome)");
  flags.Value<std::string>("--controls", "FILE", "Your own controls",
                           [&](const auto& path) { *controls.mutable_file() = FileAt(path); });
  CLI::Option* synthetic = flags.Choice<v1::ControlSource>(
      "--synthetic",
      {{"shuffle", v1::CONTROL_SOURCE_SHUFFLE}, {"mutate", v1::CONTROL_SOURCE_MUTATE}},
      "Altered copies of the positives", [&](auto source) { controls.set_source(source); });
  flags
      .Flag("--matched", "Matched windows, even with labels or the published protocol",
            [&] { controls.set_source(v1::CONTROL_SOURCE_GENOME); })
      ->excludes(synthetic);
  flags.Value<double>("--mutation-rate", "P", "For --synthetic mutate (default 0.15)",
                      [&](double rate) { controls.set_mutation_rate(rate); });
  flags.Each("--avoid", "BED", "Keep matched windows off these intervals",
             [&](const auto& path) { *controls.add_avoid() = FileAt(path); });
}

void AddFeatureFlags(CLI::App& app, Invocation& invocation) {
  v1::StudySpec& spec = invocation.spec;
  Section flags(app, "Method");
  flags.Choice<v1::Protocol>(
      "--protocol", {{"rigorous", v1::PROTOCOL_RIGOROUS}, {"published", v1::PROTOCOL_PUBLISHED}},
      "Figures that hold on new data (the default), or the papers' own steps",
      [&](auto protocol) { spec.set_protocol(protocol); });
  flags
      .List("--features", "SET",
            "kmers:1-4, kmers:K[:stranded], tels346, deep-like, yanez-like, a file of IUPAC "
            "motifs, a model, or in compare and train signature or lee-like",
            [&](const std::string& set) {
              std::error_code ignored;
              if (IsFeatureSetName(set) || (set != "-" && !std::filesystem::exists(set, ignored))) {
                spec.add_features()->set_name(PlainText(set));
              } else {
                *spec.add_features()->mutable_file() = FileAt(set);
              }
            })
      ->allow_extra_args(TakesLists(app));
}

void AddSplitFlags(CLI::App& app, Invocation& invocation) {
  v1::StudySpec& spec = invocation.spec;
  Section flags(app, "Method");
  flags.Value<int>("--runs", "N", "How often the validation is repeated",
                   [&](int n) { spec.set_runs(n); });
  flags.Choice<v1::SplitBy>("--split-by",
                            {{"group", v1::SPLIT_BY_GROUP},
                             {"chromosome", v1::SPLIT_BY_CHROMOSOME},
                             {"record", v1::SPLIT_BY_RECORD}},
                            "What a split keeps together (default group; published: record)",
                            [&](auto by) { spec.set_split_by(by); });
  flags.Flag("--save-splits", "Write splits.tsv", [&] { spec.set_save_splits(true); });
}

void AddSignatureFlags(CLI::App& app, Invocation& invocation) {
  v1::StudySpec& spec = invocation.spec;
  Section flags(app, "Method");
  flags
      .List("--ranker", "NAME",
            "forward (default), gini (published), mrmr, fisher or fisher-exact; repeat it to "
            "compare them",
            [&](const auto& name) { spec.add_rankers(PlainText(name)); })
      ->allow_extra_args(TakesLists(app))
      ->delimiter(',');
  flags.Value<int>("--max-size", "N", "The largest signature (default 400)",
                   [&](int n) { spec.set_max_size(n); });
  flags.Value<double>("--keep", "SHARE",
                      "Of the best lead over chance that a signature keeps (default 0.95)",
                      [&](double share) { spec.set_keep(share); });
}

void AddConsensusFlags(CLI::App& app, Invocation& invocation) {
  v1::StudySpec& spec = invocation.spec;

  Section flags(app, "Regions");
  v1::ConsensusOptions& options = *spec.mutable_consensus();
  const auto list = [&](const std::string& name, const std::string& help,
                        google::protobuf::RepeatedField<int32_t>* values) {
    flags
        .Value<std::vector<int>>(
            name, "N", help,
            [values](const auto& given) { values->Add(given.begin(), given.end()); })
        ->delimiter(',');
  };
  AddGenomeFlags(flags, spec);
  list("--shared", "The fewest callers of a shared region", options.mutable_shared());
  list("--unique", "The most callers of a unique region", options.mutable_unique());
  list("--width", "The regions' size (default 500)", options.mutable_widths());
  flags.Each("--avoid", "BED", "Keep the background off these intervals too",
             [&](const auto& path) { *spec.mutable_controls()->add_avoid() = FileAt(path); });
}

void AddMotifFlag(CLI::App& app, Invocation& invocation) {
  Section(app, "Method")
      .Value<std::string>(
          "--motifs", "FILE", "Known motifs to test for enrichment, in MEME or JASPAR format",
          [&](const auto& path) { *invocation.spec.mutable_motifs() = FileAt(path); });
}

void AddLearnerFlags(CLI::App& app, Invocation& invocation) {
  v1::StudySpec& spec = invocation.spec;
  Section flags(app, "Method");
  flags
      .List("--learner", "NAME",
            "logistic (train's default), forest (consensus's), bagged, knn or gapped",
            [&](const auto& name) { spec.add_learners(PlainText(name)); })
      ->allow_extra_args(TakesLists(app))
      ->delimiter(',');
  flags.Value<int>("--trees", "N", "Default 100 for forest, 150 for bagged",
                   [&](int n) { spec.set_trees(n); });
  flags.Value<int>("--neighbors", "N", "For knn (default 8)",
                   [&](int n) { spec.set_neighbors(n); });
}

void AddTrainingFlags(CLI::App& app, Invocation& invocation) {
  v1::StudySpec& spec = invocation.spec;
  Section flags(app, "Method");
  flags.Flag("--importance", "Write the trees' permutation importance",
             [&] { spec.set_importance(true); });
  flags.Value<std::string>(
      "--test-positives", "FILE", "An independent test of the saved model",
      [&](const auto& path) { *spec.mutable_test()->mutable_positives() = FileAt(path); });
  flags.Value<std::string>("--test-controls", "FILE", "Its controls", [&](const auto& path) {
    *spec.mutable_test()->mutable_controls() = FileAt(path);
  });
}

void AddGappedFlags(CLI::App& app, Invocation& invocation) {
  v1::StudySpec& spec = invocation.spec;
  Section gapped(app, "The gapped learner");
  gapped.Value<int>("-l,--word-length", "N", "Default 11",
                    [&](int n) { spec.mutable_gapped()->mutable_kernel()->set_l(n); });
  gapped.Value<int>("-k,--informative", "N", "Informative positions (default 7)",
                    [&](int n) { spec.mutable_gapped()->mutable_kernel()->set_k(n); });
  gapped.Value<int>("-d,--mismatches", "N", "The most mismatches that count (default 3)",
                    [&](int n) { spec.mutable_gapped()->mutable_kernel()->set_d(n); });
  gapped.Value<double>("-C,--cost", "C", "Default: tuned; published: 1", [&](double cost) {
    spec.mutable_gapped()->mutable_settings()->set_cost(cost);
  });
  gapped.Value<double>("--smoothing", "S", "From 0.05 to 1 (none). Default: tuned; published: 1",
                       [&](double smoothing) {
                         spec.mutable_gapped()->mutable_settings()->set_smoothing(smoothing);
                       });
  gapped.Value<double>(
      "--focus", "F", "Extra weight for a record's middle. Default: tuned; published: 0",
      [&](double focus) { spec.mutable_gapped()->mutable_settings()->set_focus(focus); });
}

void AddSimulationFlags(CLI::App& app, Invocation& invocation) {
  v1::Simulation& simulation = *invocation.spec.mutable_simulation();
  Section flags(app, "Sequences");
  flags.Value<int>("--records", "N", "Of each class (default 1000)",
                   [&](int n) { simulation.set_records(n); });
  flags.Value<int>("--length", "N", "Bases a record (default 300)",
                   [&](int n) { simulation.set_length(n); });
  flags.Each("--motif", "IUPAC", "A motif to plant (default GGAA and TGAC)",
             [&](const auto& motif) { simulation.add_motifs(PlainText(motif)); });
  flags.Value<int>("--copies", "N", "Of each motif in an enhancer (default 3)",
                   [&](int n) { simulation.set_copies(n); });
  flags.Value<double>("--gc", "SHARE", "Of the background (default 0.41)",
                      [&](double share) { simulation.set_gc(share); });
}

}  // namespace ensig
