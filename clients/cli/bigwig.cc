#include "clients/cli/bigwig.h"

#include <bigWig.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

#include "ensig/runtime/status.h"
#include "ensig/text/output_file.h"

namespace ensig {

void BigWigTrack::Enter(const std::string& chromosome, int64_t length) {
  if (chromosomes_.empty() || chromosomes_.back().name != chromosome) {
    chromosomes_.push_back({chromosome});
  }
  chromosomes_.back().length = std::max(chromosomes_.back().length, length);
}

void BigWigTrack::Add(int64_t start, int span, int step, std::vector<float> values) {
  chromosomes_.back().runs.push_back({static_cast<uint32_t>(start), static_cast<uint32_t>(span),
                                      static_cast<uint32_t>(step), std::move(values)});
}

absl::Status BigWigTrack::Write(const std::string& path) {
  std::erase_if(chromosomes_, [](const Chromosome& chromosome) { return chromosome.runs.empty(); });
  if (chromosomes_.empty()) {
    return BadInput("no window has a score, and a bigWig file cannot be empty");
  }
  // Readers search the names as a sorted tree.
  std::ranges::sort(chromosomes_, {}, &Chromosome::name);
  std::vector<const char*> names;
  std::vector<uint32_t> lengths;
  for (const Chromosome& chromosome : chromosomes_) {
    ENSIG_RETURN_IF_ERROR(CheckRange("in bigWig, a chromosome's length", chromosome.length, 1,
                                     std::numeric_limits<uint32_t>::max()));
    names.push_back(chromosome.name.c_str());
    lengths.push_back(chromosome.length);
  }
  ENSIG_ASSIGN_OR_RETURN(OutputFile output,
                         OutputFile::Create(std::filesystem::absolute(path).parent_path()));
  bigWigFile_t* file = bwOpen(output.draft().c_str(), nullptr, "w");
  bool written = file != nullptr && bwCreateHdr(file, /*maxZooms=*/10) == 0;
  if (written) file->cl = bwCreateChromList(names.data(), lengths.data(), std::ssize(names));
  written = written && file->cl != nullptr && bwWriteHdr(file) == 0;
  for (const Chromosome& chromosome : chromosomes_) {
    for (const Run& run : chromosome.runs) {
      written =
          written && bwAddIntervalSpanSteps(file, chromosome.name.c_str(), run.start, run.span,
                                            run.step, run.values.data(), run.values.size()) == 0;
    }
  }
  bwClose(file);
  // Closing writes the index and cannot report an error, but it ends by writing this signature.
  uint32_t last = 0;
  std::ifstream(output.draft(), std::ios::binary)
      .seekg(-4, std::ios::end)
      .read(reinterpret_cast<char*>(&last), sizeof(last));
  return written && last == BIGWIG_MAGIC ? output.Commit(path)
                                         : absl::InternalError("cannot write " + path);
}

}  // namespace ensig
