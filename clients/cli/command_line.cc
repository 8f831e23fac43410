#include "clients/cli/command_line.h"

#include <array>
#include <map>

#include "clients/cli/flags.h"
#include "clients/cli/progress.h"
#include "clients/cli/reference.h"
#include "ensig/runtime/status.h"

namespace ensig {
namespace {

struct Command {
  std::string_view name;  // "studies list" is `list` under `studies`.
  std::string_view summary;
  std::string_view example;
  std::vector<void (*)(CLI::App&, Invocation&)> flags;
  absl::Status (*run)(const Invocation&);
};

template <v1::Analysis kAnalysis>
void AsStudy(CLI::App& app, Invocation& invocation) {
  AddStudyFlags(app, invocation, kAnalysis);
}

void AddServer(CLI::App& app, Invocation& invocation) {
  AddClientFlags(app, invocation);
  app.get_option("--server")->required();
}

void AddStudyId(CLI::App& app, Invocation& invocation) {
  app.add_option("ID", invocation.study_id, "From `ensig studies list`")->type_name("")->required();
  AddServer(app, invocation);
}

std::vector<Command> Commands() {
  return {
      {"signature",
       "Find the motifs that mark a set of enhancers, and how well they classify",
       "enhancers.bed --genome hg19.fa.gz --out result",
       {AddInput, AddSelectionFlags, AddControlFlags, AddFeatureFlags, AddSignatureFlags,
        AddMotifFlag, AddSplitFlags, AsStudy<v1::ANALYSIS_SIGNATURE>},
       RunStudy},
      {"atlas",
       "Find a signature for each cell type, and what they share",
       "facets/ --genome hg19.fa.gz --out atlas\n  ensig atlas activity.tsv --genome hg19.fa.gz "
       "--versus others --out exclusive",
       {AddInputs, AddSelectionFlags, AddControlFlags, AddAtlasFlags, AddFeatureFlags,
        AddSignatureFlags, AddMotifFlag, AddSplitFlags, AsStudy<v1::ANALYSIS_ATLAS>},
       RunStudy},
      {"compare",
       "Compare feature sets, rankers and learners on the same splits",
       "enhancers.bed --genome hg19.fa.gz --features signature lee-like --learner knn bagged --out "
       "comparison",
       {AddInputs, AddSelectionFlags, AddControlFlags, AddFeatureFlags, AddSignatureFlags,
        AddLearnerFlags, AddComparisonFlags, AddSplitFlags, AddGappedFlags,
        AsStudy<v1::ANALYSIS_COMPARE>},
       RunStudy},
      {"train",
       "Validate one model by cross-validation, and save it",
       "peaks.bed --genome hg19.fa.gz --learner gapped --out result",
       {AddInput, AddSelectionFlags, AddControlFlags, AddFeatureFlags, AddLearnerFlags,
        AddSignatureFlags, AddTrainingFlags, AddSplitFlags, AddGappedFlags,
        AsStudy<v1::ANALYSIS_TRAIN>},
       RunStudy},
      {"consensus",
       "Compare the regions that several callers share with those unique to a few",
       "dnase.bed p300.bed h3k27ac.bed cage.bed --genome hg19.fa.gz --shared 3 4 --unique 1 2 "
       "--out result",
       {AddInputs, AddConsensusFlags, AddFeatureFlags, AddSignatureFlags, AddLearnerFlags,
        AddSplitFlags, AsStudy<v1::ANALYSIS_CONSENSUS>},
       RunStudy},
      {"enrich",
       "Find the known transcription-factor motifs that are enriched",
       "enhancers.bed --genome hg19.fa.gz --motifs jaspar.meme --out result",
       {AddInput, AddSelectionFlags, AddControlFlags, AddMotifFlag, AsStudy<v1::ANALYSIS_ENRICH>},
       RunStudy},
      {"predict",
       "Score each record with a model",
       "result/model.ensig candidates.fa > scores.tsv",
       {AddModel, AddInput, AddSelectionFlags, AddServiceFlags},
       PrintPredictions},
      {"scan",
       "Score the windows of a genome",
       "result/model.ensig --genome hg19.fa.gz --bigwig scores.bw --candidates enhancers.bed",
       {AddModel, AddScanFlags, AddServiceFlags},
       PrintScan},
      {"variants",
       "Give each allele's change of score",
       "result/model.ensig gwas.vcf.gz --genome hg19.fa.gz > effects.tsv",
       {AddVariantFlags, AddServiceFlags},
       PrintVariants},
      {"explain",
       "Give each base's contribution to its record's score",
       "result/model.ensig candidates.fa > bases.tsv",
       {AddModel, AddInput, AddSelectionFlags, AddServiceFlags},
       PrintExplanations},
      {"weights",
       "Print a model's l-mer weights, as deltaSVM scripts read them",
       "result/model.ensig > weights.tsv",
       {AddModel, AddServiceFlags},
       PrintWeights},
      {"describe",
       "Say what a model is",
       "result/model.ensig",
       {AddModel, AddServiceFlags},
       PrintDescription},
      {"encode",
       "Print the feature table",
       "enhancers.fa --features tels346 > features.tsv",
       {AddInput, AddSelectionFlags, AddFeatureFlags, AddServiceFlags},
       PrintFeatures},
      {"controls",
       "Make a control set",
       "enhancers.bed --genome hg19.fa.gz --avoid blacklist.bed --out controls",
       {AddInput, AddSelectionFlags, AddControlFlags, AsStudy<v1::ANALYSIS_CONTROLS>},
       RunStudy},
      {"simulate",
       "Make enhancers with planted motifs, and their controls",
       "--motif GGAA --motif TGAC --out simulated",
       {AddSimulationFlags, AsStudy<v1::ANALYSIS_SIMULATE>},
       RunStudy},
      {"merge",
       "Finish a study from its shards",
       "shards/* --out atlas",
       {AddShards, AddOutputFlags, AddServiceFlags},
       MergeShards},
      {"serve",
       "Run the gRPC service",
       "--listen 127.0.0.1:7464 --state state",
       {AddServerFlags, AddResourceFlags},
       RunServer},
      {"health",
       "Succeed if a server is ready",
       "--http 127.0.0.1:7465",
       {AddHealthFlags},
       CheckHealth},
      {"studies list",
       "List a server's studies",
       "--server 127.0.0.1:7464",
       {AddServer},
       ListStudies},
      {"studies watch",
       "Follow a study to its end",
       "ID --server 127.0.0.1:7464",
       {AddStudyId},
       WatchStudy},
      {"studies cancel", "Stop a study", "ID --server 127.0.0.1:7464", {AddStudyId}, CancelStudy},
      {"studies fetch",
       "Download a study's results",
       "ID --server 127.0.0.1:7464 --out result",
       {AddStudyId, AddOutputFlags},
       FetchStudy},
      {"studies delete",
       "Remove a study and its results",
       "ID --server 127.0.0.1:7464",
       {AddStudyId},
       DeleteStudy},
  };
}

}  // namespace

absl::Status RunCommandLine(int argc, const char* const* argv) {
  CLI::App root("ensig finds the short DNA motifs that mark a set of enhancers.", "ensig");
  root.set_version_flag("--version", "ensig " ENSIG_VERSION);
  root.require_subcommand(0, 1);
  root.get_formatter()->column_width(34);
  const std::vector<Command> commands = Commands();
  std::vector<Invocation> invocations(commands.size());
  std::vector<CLI::App*> apps;
  CLI::App* studies = nullptr;
  for (const Command& command : commands) {
    const size_t space = command.name.find(' ');
    if (space != std::string_view::npos && studies == nullptr) {
      studies =
          root.add_subcommand("studies", "List, watch, cancel, fetch or delete a server's studies")
              ->require_subcommand(1);
    }
    CLI::App* parent = space == std::string_view::npos ? &root : studies;
    CLI::App* app = parent->add_subcommand(std::string(command.name.substr(space + 1)),
                                           std::string(command.summary));
    app->footer(fmt::format("Example:\n  ensig {} {}", command.name, command.example));
    for (const auto add_flags : command.flags) add_flags(*app, invocations[apps.size()]);
    apps.push_back(app);
  }
  const CLI::Option* wants_manual = root.add_flag("--man")->description("Print the man page");
  const CLI::Option* wants_completion =
      root.add_flag("--completion")->description("Print the script for bash's completion");
  try {
    root.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) {
      return BadInput("{}\nSee `ensig COMMAND --help`.", error.what());
    }
    root.exit(error);
    return absl::OkStatus();
  }
  if (*wants_manual) return Print(ManPage(root));
  if (*wants_completion) return Print(BashCompletion(root));
  for (size_t i = 0; i < commands.size(); ++i) {
    if (apps[i]->parsed()) return commands[i].run(invocations[i]);
  }
  return BadInput("choose a command\n\n{}", root.help());
}

}  // namespace ensig
