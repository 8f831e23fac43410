#include "ensig/report/folder.h"

#include <google/protobuf/util/json_util.h>

#include <functional>
#include <ranges>

#include "ensig/learning/model_file.h"
#include "ensig/report/finding.h"
#include "ensig/report/tables.h"
#include "ensig/sequence/fasta.h"
#include "ensig/study/summary.h"
#include "ensig/text/output_file.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

struct Results {
  const Study& study;
  std::span<const Outcome> outcomes;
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

bool WriteModel(const Results& results, OutputFile& file) {
  const std::optional<v1::Model>& model = results.outcomes.front().model;
  if (model) file.Write(SerializeModel(*model));
  return model.has_value();
}

absl::StatusOr<bool> WriteSummary(const Results& results, OutputFile& file) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(results.summary, &json, options).ok()) {
    return absl::InternalError("cannot write the summary as JSON");
  }
  file.Write(json);
  return true;
}

std::vector<ResultFile> ResultFiles(const v1::StudySpec& spec) {
  std::vector<ResultFile> files;
  if (spec.dry_run()) return files;
  if (spec.analysis() == v1::ANALYSIS_SIMULATE) {
    files.push_back({"enhancers.fa", [](const Results& results, OutputFile& file) {
                       return WriteFasta(
                           std::span(results.study.records).first(results.study.first_made), file);
                     }});
  }
  const v1::ControlSource source = spec.controls().source();
  if (spec.has_consensus()) {
    AddConsensusFiles(spec, files);
  } else if (source != v1::CONTROL_SOURCE_FILE && source != v1::CONTROL_SOURCE_LABELS) {
    files.push_back({"controls.fa", [](const Results& results, OutputFile& file) {
                       return WriteFasta(Made(results.study), file);
                     }});
  }
  if (source == v1::CONTROL_SOURCE_GENOME && !spec.has_consensus()) {
    files.push_back({"controls.bed", WriteControlIntervals});
  }
  if (spec.analysis() == v1::ANALYSIS_SIGNATURE) {
    files.push_back(Table("ranking.tsv", RankingTable));
    files.push_back(Table("curve.tsv", CurveTable));
    files.push_back(Table("signature.tsv", SignatureTable));
  }
  const bool has_model =
      spec.analysis() == v1::ANALYSIS_SIGNATURE || spec.analysis() == v1::ANALYSIS_TRAIN;
  if (has_model) files.push_back({std::string(kModelFile), WriteModel});
  if (has_model || spec.runs() > 0) files.push_back(Table("metrics.tsv", MetricsTable));
  if (spec.save_splits()) files.push_back({"splits.tsv", WriteSplits});
  if (spec.importance()) files.push_back(Table("importance.tsv", ImportanceTable));
  if (spec.has_motifs()) {
    files.push_back(Table("enrichment.tsv", EnrichmentTable));
    files.push_back(Table("site_kmers.tsv", SiteWordsTable));
    files.push_back(Table("factors.tsv", FactorsTable));
  }
  files.push_back({std::string(kSummaryFile), WriteSummary});
  return files;
}

}  // namespace

std::vector<std::string> PlannedFiles(const v1::StudySpec& spec) {
  std::vector<std::string> names;
  for (const ResultFile& file : ResultFiles(spec)) names.push_back(file.name);
  return names;
}

absl::StatusOr<v1::Summary> WriteResults(const Study& study, std::span<const Outcome> outcomes,
                                         const std::filesystem::path& folder,
                                         const Context& context) {
  ENSIG_ASSIGN_OR_RETURN(v1::Summary summary, Summarize(study, outcomes, context));
  AddStudyFinding(summary);
  for (const ResultFile& result : ResultFiles(study.spec)) {
    ENSIG_RETURN_IF_ERROR(context.Check());
    ENSIG_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(folder));
    ENSIG_ASSIGN_OR_RETURN(const bool exists,
                           result.write({study, outcomes, summary, context}, file));
    if (!exists) continue;
    ENSIG_RETURN_IF_ERROR(file.Commit(folder / result.name));
    summary.add_files(result.name);
  }
  return summary;
}

}  // namespace ensig
