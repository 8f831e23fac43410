#include "ensig/report/folder.h"

#include <functional>
#include <ranges>
#include <set>

#include "absl/strings/ascii.h"
#include "ensig/learning/model_file.h"
#include "ensig/report/finding.h"
#include "ensig/report/tables.h"
#include "ensig/sequence/fasta.h"
#include "ensig/study/shard.h"
#include "ensig/study/spec.h"
#include "ensig/study/summary.h"
#include "ensig/text/output_file.h"
#include "ensig/text/table_writer.h"
#include "src/report/html.h"
#include "src/report/json.h"
#include "src/report/words.h"

namespace ensig {
namespace {

struct Results {
  const Study& study;
  std::span<const Outcome> outcomes;
  const Ledger& ledger;
  const v1::Summary& summary;
  const Context& context;
};

struct ResultFile {
  std::string name;
  // Returns false if this study turned out to have no such result.
  std::function<absl::StatusOr<bool>(const Results&, OutputFile&)> write;
};

ResultFile Table(std::string name, std::string (*text)(const v1::Summary&)) {
  return {std::move(name), [text](const Results& results, OutputFile& file) {
            file.Write(text(results.summary));
            return true;
          }};
}

template <typename TextOf>
ResultFile Text(std::string name, TextOf text_of) {
  return {std::move(name),
          [text_of](const Results& results, OutputFile& file) -> absl::StatusOr<bool> {
            ENSIG_ASSIGN_OR_RETURN(const std::string text,
                                   absl::StatusOr<std::string>(text_of(results)));
            file.Write(text);
            return true;
          }};
}

// For each contrast; they differ even where case is ignored.
std::vector<std::string> StemsOf(std::span<const Contrast> contrasts) {
  std::vector<std::string> stems;
  std::set<std::string> taken;
  for (const Contrast& contrast : contrasts) {
    std::string stem = SafeStem(contrast.name);
    for (int copy = 2; !taken.insert(absl::AsciiStrToLower(stem)).second; ++copy)
      stem = fmt::format("{}_{}", SafeStem(contrast.name), copy);
    stems.push_back(std::move(stem));
  }
  return stems;
}

std::vector<std::string> ModelFiles(const v1::StudySpec& spec,
                                    std::span<const Contrast> contrasts) {
  if (spec.analysis() == v1::ANALYSIS_SIGNATURE || spec.analysis() == v1::ANALYSIS_TRAIN)
    return {"model.ensig"};
  std::vector<std::string> names =
      spec.analysis() == v1::ANALYSIS_ATLAS ? StemsOf(contrasts) : std::vector<std::string>();
  for (std::string& name : names) name += ".model.ensig";
  return names;
}

std::span<const Record> Made(const Study& study) {
  return std::span(study.records).subspan(study.first_made);
}

bool WriteFasta(std::span<const Record> records, OutputFile& file) {
  for (const Record& record : records) file.Write(FastaText(record));
  return true;
}

bool WriteIntervals(std::ranges::range auto&& records, OutputFile& file) {
  TableWriter table;
  for (const Record& record : records) {
    table.Row(record.interval->chromosome, record.interval->start, record.interval->end);
  }
  file.Write(table.Take());
  return true;
}

bool WriteControlIntervals(const Results& results, OutputFile& file) {
  return WriteIntervals(Made(results.study), file);
}

void AddConsensusFiles(const v1::StudySpec& spec, std::vector<ResultFile>& files) {
  const v1::ConsensusOptions& options = spec.consensus();
  const bool published = spec.protocol() == v1::PROTOCOL_PUBLISHED;
  const auto add_set = [&](std::string_view kind, int threshold, int width) {
    const std::string name = RegionSetName(kind, threshold, width);
    files.push_back({name + ".bed", [name](const Results& results, OutputFile& file) {
                       const auto record = [&](int32_t row) -> const Record& {
                         return results.study.records[row];
                       };
                       return WriteIntervals(results.study.consensus.sets.at(name).rows |
                                                 std::views::transform(record),
                                             file);
                     }});
  };
  for (int index = 0; index < options.widths_size(); ++index) {
    const int width = options.widths(index);
    if (index == 0 || published) {
      files.push_back({index == 0 ? "fragments.tsv" : fmt::format("fragments_{}bp.tsv", width),
                       [index](const Results& results, OutputFile& file) {
                         WriteFragments(results.study.consensus.fragments[index],
                                        results.study.spec.inputs_size(), file);
                         return true;
                       }});
    }
    for (const int shared : options.shared()) {
      add_set("shared", shared, width);
      add_set("background_shared", shared, width);
    }
    for (const int unique : options.unique()) {
      add_set("unique", unique, width);
      if (!published) add_set("background_unique", unique, width);
    }
  }
  if (!options.shared().empty()) files.push_back(Table("callers.tsv", CallersTable));
  if (spec.runs() == 0) return;
  files.push_back(Table("consensus.tsv", ConsensusTable));
  files.push_back(Table("comparisons.tsv", ComparisonsTable));
}

absl::StatusOr<bool> WriteSplits(const Results& results, OutputFile& file) {
  constexpr std::array<std::string_view, 4> kRoles = {"train", "validation", "test", "unused"};
  const Study& study = results.study;
  TableWriter table;
  table.Add("contrast").Add("record").Add("id").Add("label");
  for (int run = 1; run <= study.validation.runs; ++run) table.Add(fmt::format("run{}", run));
  table.Row();
  for (int index = 0; index < std::ssize(study.contrasts); ++index) {
    const Contrast& contrast = study.contrasts[index];
    std::vector<std::vector<Role>> runs(study.validation.runs);
    for (int run = 0; run < study.validation.runs; ++run) {
      ENSIG_RETURN_IF_ERROR(results.context.Check());
      ENSIG_ASSIGN_OR_RETURN(runs[run], RolesInRun(study, index, run));
    }
    for (int64_t at = 0; at < contrast.sample.size(); ++at) {
      const int32_t row = contrast.sample.rows[at];
      table.Add(contrast.name)
          .Add(row + 1)
          .Add(study.records[row].id)
          .Add(at < contrast.sample.positives ? 1 : 0);
      for (const std::vector<Role>& roles : runs) table.AddFormatted(kRoles[roles[at]]);
      table.Row();
      file.Write(table.Take());
    }
  }
  return true;
}

void AddModelFiles(const v1::StudySpec& spec, std::span<const Contrast> contrasts,
                   std::vector<ResultFile>& files) {
  size_t index = 0;
  for (const std::string& name : ModelFiles(spec, contrasts)) {
    files.push_back({name, [at = index++](const Results& results, OutputFile& file) {
                       const std::optional<v1::Model>& model = results.outcomes[at].model;
                       if (model) file.Write(SerializeModel(*model));
                       return model.has_value();
                     }});
  }
}

void AddAtlasFiles(std::vector<ResultFile>& files) {
  files.push_back(Table("atlas.tsv", AtlasTable));
  files.push_back(Table("frequency.tsv", FrequencyTable));
  files.push_back(Table("jaccard_signatures.tsv", SignatureJaccardTable));
  files.push_back(Table("jaccard_inputs.tsv", InputJaccardTable));
  files.push_back(Table("skipped.tsv", SkippedTable));
}

void AddComparisonFiles(const v1::StudySpec& spec, std::vector<ResultFile>& files) {
  files.push_back(Table("comparisons.tsv", PairsTable));
  files.push_back(Text("runs.tsv", [](const Results& results) {
    return RunsTable(results.summary, results.outcomes);
  }));
  if (FindsSignatures(spec)) files.push_back(Table("rankers.tsv", RankersTable));
  if (spec.grid()) files.push_back(Table("grid.tsv", GridTable));
}

std::vector<ResultFile> ResultFiles(const v1::StudySpec& spec,
                                    std::span<const Contrast> contrasts) {
  std::vector<ResultFile> files;
  if (spec.dry_run()) return files;
  const ResultFile summary = Text(std::string(kSummaryFile), [](const Results& results) {
    return JsonOf(results.summary, /*indented=*/true);
  });
  if (spec.has_shard()) {
    const auto write = [](const Results& results, OutputFile& file) {
      WriteShard(results.study.spec, results.ledger, file);
      return true;
    };
    return {{std::string(kShardFile), write}, summary};
  }
  if (spec.analysis() == v1::ANALYSIS_SIMULATE) {
    files.push_back({"enhancers.fa", [](const Results& results, OutputFile& file) {
                       return WriteFasta(
                           std::span(results.study.records).first(results.study.first_made), file);
                     }});
  }
  const v1::ControlSource source = spec.controls().source();
  if (spec.has_consensus()) {
    AddConsensusFiles(spec, files);
  } else if (MakesControls(spec) || spec.has_simulation()) {
    files.push_back({"controls.fa", [](const Results& results, OutputFile& file) {
                       return WriteFasta(Made(results.study), file);
                     }});
  }
  if (source == v1::CONTROL_SOURCE_GENOME && !spec.has_consensus()) {
    files.push_back({"controls.bed", WriteControlIntervals});
  }
  if (FindsSignatures(spec)) {
    files.push_back(Table("ranking.tsv", RankingTable));
    files.push_back(Table("curve.tsv", CurveTable));
    files.push_back(Table("signature.tsv", SignatureTable));
  }
  if (spec.analysis() == v1::ANALYSIS_ATLAS) AddAtlasFiles(files);
  if (spec.analysis() == v1::ANALYSIS_COMPARE || spec.rankers_size() > 1)
    AddComparisonFiles(spec, files);
  AddModelFiles(spec, contrasts, files);
  if (spec.analysis() == v1::ANALYSIS_TRAIN || spec.runs() > 0)
    files.push_back(Table("metrics.tsv", MetricsTable));
  if (spec.save_splits()) files.push_back({"splits.tsv", WriteSplits});
  if (spec.importance()) files.push_back(Table("importance.tsv", ImportanceTable));
  if (spec.has_motifs()) {
    files.push_back(Table("enrichment.tsv", EnrichmentTable));
    files.push_back(Table("site_kmers.tsv", SiteWordsTable));
    files.push_back(Table("factors.tsv", FactorsTable));
  }
  files.push_back(
      Text("report.html", [](const Results& results) { return ReportPage(results.summary); }));
  files.push_back(Text("ensig_mqc.json", [](const Results& results) {
    return MultiQcContent(results.summary, StemsOf(results.study.contrasts));
  }));
  files.push_back(summary);
  return files;
}

}  // namespace

std::vector<std::string> PlannedFiles(const v1::StudySpec& spec,
                                      std::span<const Contrast> contrasts) {
  std::vector<std::string> names;
  for (const ResultFile& file : ResultFiles(spec, contrasts)) names.push_back(file.name);
  return names;
}

absl::StatusOr<v1::Summary> WriteResults(const Study& study, std::span<const Outcome> outcomes,
                                         const Ledger& ledger, const std::filesystem::path& folder,
                                         const Context& context) {
  ENSIG_ASSIGN_OR_RETURN(v1::Summary summary, Summarize(study, outcomes, context));
  AddStudyFinding(summary);
  const std::vector<std::string> models = ModelFiles(study.spec, study.contrasts);
  for (int index = 0; index < summary.contrasts_size(); ++index) {
    if (outcomes[index].model) summary.mutable_contrasts(index)->set_model_file(models[index]);
  }
  for (const ResultFile& result : ResultFiles(study.spec, study.contrasts)) {
    ENSIG_RETURN_IF_ERROR(context.Check());
    ENSIG_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(folder));
    ENSIG_ASSIGN_OR_RETURN(const bool exists,
                           result.write({study, outcomes, ledger, summary, context}, file));
    if (!exists) continue;
    ENSIG_RETURN_IF_ERROR(file.Commit(folder / result.name));
    summary.add_files(result.name);
  }
  return summary;
}

}  // namespace ensig
