#include <filesystem>

#include "clients/cli/bigwig.h"
#include "clients/cli/connection.h"
#include "clients/cli/progress.h"
#include "ensig/text/output_file.h"
#include "ensig/text/table_writer.h"
#include "ensig/v1/models.grpc.pb.h"

namespace ensig {
namespace {

// The rows of a track may not overlap, so each covers only the middle of its window.
int SpanOf(const v1::ScanResponse& response, bool whole_windows) {
  return whole_windows ? response.window() : std::min(response.window(), response.step());
}

void AddBedGraph(const v1::ScanResponse& response, int span, TableWriter& table) {
  std::string chromosome = TableWriter().Add(response.chromosome()).Take();
  chromosome.pop_back();
  for (const v1::WindowRun& run : response.runs()) {
    int64_t start = run.start() + (response.window() - span) / 2;
    for (const float score : run.scores()) {
      table.AddFormatted(chromosome).Row(start, start + span, static_cast<double>(score));
      start += response.step();
    }
  }
}

}  // namespace

absl::Status PrintScan(const Invocation& invocation) {
  const ScanOptions& options = invocation.scan;
  for (const std::string& path : {options.bigwig, options.candidates}) {
    if (path.empty()) continue;
    if (std::filesystem::exists(path) && !invocation.overwrite) {
      return BadInput("{} already exists; add --overwrite", path);
    }
    ENSIG_RETURN_IF_ERROR(
        OutputFile::Create(std::filesystem::absolute(path).parent_path()).status());
  }
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::ScanRequest request = options.request;
  request.set_bundled(true);
  request.set_candidates(!options.candidates.empty());
  ENSIG_RETURN_IF_ERROR(connection->Share(request));
  ENSIG_RETURN_IF_ERROR(connection->Share(*request.mutable_model() = invocation.models.front()));
  ENSIG_RETURN_IF_ERROR(
      connection->ShareOnce(*request.mutable_genome() = invocation.spec.genome()));
  Call call(*connection);
  v1::ModelsService::Stub stub(connection->channel());
  BigWigTrack track;
  TableWriter candidates;
  int64_t count = 0;
  TableWriter bedgraph;
  const auto take = [&](const v1::ScanResponse& response) {
    PrintNotes(response.notes());
    for (const v1::Candidate& row : response.candidates()) {
      candidates.Row(row.chromosome(), row.start(), row.end(), fmt::format("candidate_{}", ++count),
                     static_cast<double>(row.score()));
    }
    const int span = SpanOf(response, options.whole_windows);
    if (options.bigwig.empty()) {
      AddBedGraph(response, span, bedgraph);
      return;
    }
    track.Enter(response.chromosome(), response.chromosome_length());
    for (const v1::WindowRun& run : response.runs()) {
      track.Add(run.start() + (response.window() - span) / 2, span, response.step(),
                {run.scores().begin(), run.scores().end()});
    }
  };
  ENSIG_RETURN_IF_ERROR(ReadAll<v1::ScanResponse>(call, *stub.Scan(&call, request),
                                                  [&](const v1::ScanResponse& whole) {
                                                    std::ranges::for_each(whole.bundle(), take);
                                                    return Print(bedgraph.Take());
                                                  }));
  if (!options.bigwig.empty()) ENSIG_RETURN_IF_ERROR(track.Write(options.bigwig));
  return options.candidates.empty()
             ? absl::OkStatus()
             : WriteFile(std::filesystem::absolute(options.candidates), candidates.Take());
}

}  // namespace ensig
