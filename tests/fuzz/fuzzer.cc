// libFuzzer's entry to the parser that the variable ENSIG_FUZZ names.

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "ensig/application/predictor.h"
#include "ensig/features/feature_set.h"
#include "ensig/genome/genome.h"
#include "ensig/genome/indexed.h"
#include "ensig/genome/selection.h"
#include "ensig/learning/model_file.h"
#include "ensig/motifs/motif.h"
#include "ensig/sequence/variant_reader.h"
#include "ensig/study/shard.h"

namespace ensig {
namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

Source FileOf(std::string_view bytes) {
  static const int kFile = memfd_create("input", 0);
  Require(ftruncate(kFile, 0) == 0 &&
          pwrite(kFile, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return {fmt::format("/proc/self/fd/{}", kFile), "input", 1 << 20};
}

// Every message goes into a protobuf string.
template <typename T>
bool Accepted(const absl::StatusOr<T>& result) {
  const std::string message(result.status().message());
  Require(result.ok() || google::protobuf::internal::IsStructurallyValidUTF8(message));
  return result.ok();
}

void Entries(std::string_view bytes) {
  const bool is_labelled = bytes.size() % 2 == 0;
  const auto reader = EntryReader::Open(FileOf(bytes), is_labelled ? "4" : "");
  if (!Accepted(reader)) return;
  auto entries = ReadEntries(**reader, 1000, std::numeric_limits<int64_t>::max() / 2, Context());
  if (!Accepted(entries)) return;
  for (const auto& [record, line, label, signal, summit] : *entries) {
    Require(record.bases.find_first_not_of("ACGTNacgtn") == std::string::npos);
    Require(record.interval ? record.interval->start >= 0 && record.interval->length() >= 0
                            : (*reader)->has_bases());
  }
  Notes notes;
  (*reader)->FurtherColumns();
  (*reader)->Report(notes, /*offer_labels=*/true);
  v1::Selection selection;
  selection.set_top(2);
  if (is_labelled) selection.add_positive("1");
  Accepted(ChooseEntries(*entries, selection, "input", notes));
}

void GenomeFasta(std::string_view bytes) {
  const auto genome = Genome::Read(FileOf(bytes), 1 << 20, Context());
  if (!Accepted(genome)) return;
  for (const Chromosome& chromosome : genome->chromosomes()) {
    Require(CompositionOf(genome->Bases(chromosome, 0, chromosome.length())).gc ==
            genome->Count(chromosome, 0, chromosome.length()).gc);
  }
}

// The input is a .fai file, a genome and a .gzi file, with two form feeds between them.
void IndexedGenome(std::string_view bytes) {
  const Source source{"indexed-genome", "input", 1 << 20};
  for (const char* suffix : {".fai", "", ".gzi"}) {
    const std::string_view part = bytes.substr(0, bytes.find("\f\f"));
    bytes.remove_prefix(std::min(bytes.size(), part.size() + 2));
    std::filesystem::remove(source.path + suffix);
    std::ofstream(source.path + suffix, std::ios::binary) << part;
  }
  const auto genome = OpenAssembly(source, 1 << 20, Context());
  if (!Accepted(genome)) return;
  for (const Chromosome& chromosome : (*genome)->chromosomes()) {
    const auto bases = (*genome)->Fetch(chromosome, 0, chromosome.length());
    if (Accepted(bases)) Require(std::ssize(*bases) == chromosome.length());
  }
}

void Variants(std::string_view bytes) {
  auto reader = VariantReader::Open(FileOf(bytes));
  if (Accepted(reader)) Accepted(reader->Read(1000));
}

void Motifs(std::string_view bytes) {
  const auto motifs = ReadMotifs(FileOf(bytes));
  if (Accepted(motifs)) Require(std::ssize(Consensus(motifs->front())) == motifs->front().width());
  const auto features = ReadMotifFeatures(FileOf(bytes));
  if (Accepted(features)) Require(CheckFeatures(*features).ok());
}

// The checksum would stop nearly every input, so the body is also tried without it.
void Model(std::string_view bytes) {
  constexpr size_t kHeader = 20;
  Accepted(ParseModel(bytes, "input"));
  v1::Model model;
  if (bytes.size() < kHeader ||
      !model.ParseFromArray(bytes.data() + kHeader, static_cast<int>(bytes.size() - kHeader)))
    return;
  const auto predictor = Predictor::Create(std::move(model), "input");
  if (!Accepted(predictor)) return;
  std::string bases;
  while (bases.size() < 90) bases += "ACGTTGACTCAGGAAGTccgcgA";
  const std::vector<Record> records = {{.bases = bases}, {.bases = "ACNGT"}, {}};
  for (const std::optional<double>& score : (*predictor)->Score(records, Context())) {
    Require(!score ||
            (std::isfinite(*score) && !std::isnan((*predictor)->Probability(*score).value_or(0))));
  }
  if (const Additive* additive = (*predictor)->additive()) {
    additive->Explain(bases);
    additive->ScoreWindows(bases, 70, 7);
  }
}

void Shard(std::string_view bytes) {
  Accepted(ReadShard(FileOf(bytes), [](const v1::Checkpoint&) { return absl::OkStatus(); }));
}

}  // namespace
}  // namespace ensig

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto kParser = [] {
    const char* name = std::getenv("ENSIG_FUZZ");
    const std::map<std::string, void (*)(std::string_view)> parsers = {
        {"entries", ensig::Entries},    {"genome", ensig::GenomeFasta},
        {"variants", ensig::Variants},  {"motifs", ensig::Motifs},
        {"model", ensig::Model},        {"shard", ensig::Shard},
        {"index", ensig::IndexedGenome}};
    return parsers.at(name != nullptr ? name : "");
  }();
  kParser({reinterpret_cast<const char*>(data), size});
  return 0;
}
