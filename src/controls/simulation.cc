#include "ensig/controls/simulation.h"

#include <algorithm>

#include "ensig/runtime/limits.h"
#include "ensig/runtime/status.h"
#include "ensig/sequence/bases.h"
#include "ensig/text/line_reader.h"

namespace ensig {
namespace {

std::string RandomBases(int64_t length, double gc, Random& random) {
  std::string bases(length, 0);
  for (char& base : bases) base = (random.Uniform() < gc ? "CG" : "AT")[random.Below(2)];
  return bases;
}

std::string RandomSite(const std::string& motif, Random& random) {
  std::string site = random.Below(2) == 0 ? motif : ReverseComplement(motif);
  for (char& letter : site) {
    int64_t code = random.Below(4);
    while ((IupacBases(letter) >> code & 1) == 0) code = random.Below(4);
    letter = kBaseLetters[code];
  }
  return site;
}

void Plant(const v1::Simulation& options, std::string& bases, Random& random) {
  std::vector<std::string> sites;
  int64_t free = options.length();
  for (const std::string& motif : options.motifs()) {
    for (int copy = 0; copy < options.copies(); ++copy) {
      free -= std::ssize(sites.emplace_back(RandomSite(motif, random)));
    }
  }
  random.Shuffle(sites);
  std::vector<int64_t> free_before(sites.size());
  for (int64_t& count : free_before) count = random.Below(free + 1);
  std::ranges::sort(free_before);
  int64_t planted = 0;
  for (size_t i = 0; i < sites.size(); ++i) {
    std::ranges::copy(sites[i], bases.begin() + free_before[i] + planted);
    planted += std::ssize(sites[i]);
  }
}

}  // namespace

absl::Status ResolveSimulation(v1::Simulation& options) {
  if (!options.has_records()) options.set_records(1000);
  if (!options.has_length()) options.set_length(300);
  if (!options.has_copies()) options.set_copies(3);
  if (!options.has_gc()) options.set_gc(0.41);
  if (options.motifs().empty()) {
    options.add_motifs("GGAA");
    options.add_motifs("TGAC");
  }
  ENSIG_RETURN_IF_ERROR(CheckRange("--records", options.records(), 1, kMaxRecords / 2));
  ENSIG_RETURN_IF_ERROR(CheckRange("--length", options.length(), 1, kMaxRecordBases));
  ENSIG_RETURN_IF_ERROR(CheckRange("--copies", options.copies(), 0, 1000));
  ENSIG_RETURN_IF_ERROR(CheckRange("--gc", options.gc(), 0, 1));
  int64_t planted = 0;
  for (const std::string& motif : options.motifs()) {
    if (motif.empty() || !std::ranges::all_of(motif, IupacBases)) {
      return BadInput("--motif takes IUPAC letters, not {}", Quoted(motif));
    }
    planted += std::ssize(motif) * options.copies();
  }
  if (planted > options.length()) {
    return BadInput("the planted motifs need {} bases, but --length is {}", planted,
                    options.length());
  }
  return absl::OkStatus();
}

std::vector<Record> Simulate(const v1::Simulation& options, const Random& random,
                             const Context& context) {
  std::vector<Record> records(2 * options.records());
  context.ForRanges(std::ssize(records), 256, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      Random own = random.For(i);
      const bool is_enhancer = i < options.records();
      records[i].id =
          fmt::format("{}_{}", is_enhancer ? "enhancer" : "control", i % options.records() + 1);
      records[i].bases = RandomBases(options.length(), options.gc(), own);
      if (is_enhancer) Plant(options, records[i].bases, own);
    }
  });
  return records;
}

}  // namespace ensig
