#include "ensig/genome/genome.h"

#include <utility>

#include "ensig/runtime/limits.h"
#include "ensig/sequence/fasta.h"
#include "ensig/sequence/record.h"

namespace ensig {

std::string Chromosome::Bases(int64_t start, int64_t end) const {
  const int64_t first = start / 64;
  const int64_t count = (end + 63) / 64 - first;
  std::string bases(count * 64, 0);
  UnpackBases(blocks_.data() + first, count, bases.data());
  bases.resize(end - first * 64);
  bases.erase(0, start - first * 64);
  return bases;
}

absl::StatusOr<Genome> Genome::Read(const Source& source, int64_t memory_bytes,
                                    const Context& context) {
  constexpr size_t kPiece = size_t{1} << 15;
  ENSIG_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(source, "a genome in FASTA"));
  ENSIG_ASSIGN_OR_RETURN(const bool is_fasta, StartsFasta(lines));
  if (!is_fasta)
    return lines.Error("expected a genome in FASTA, but found {}", Quoted(lines.line()));
  FastaReader fasta(std::move(lines));
  Genome genome;
  genome.name_ = source.name;
  std::string text;
  std::vector<BaseBlock> blocks;
  while (fasta.Next()) {
    const int index = static_cast<int>(genome.chromosomes_.size());
    if (index == kMaxScaffolds) {
      return fasta.lines().Error("more sequences than the limit of {}", kMaxScaffolds);
    }
    if (!genome.by_name_.emplace(fasta.name(), index).second) {
      return fasta.lines().Error("a second sequence is named {}", Quoted(fasta.name()));
    }
    genome.by_key_.emplace(ChromosomeKey(fasta.name()), index);
    int64_t length = 0;
    blocks.clear();
    for (bool more = true; more;) {
      const int64_t carried = std::ssize(text);
      more = fasta.ReadBases(text, kPiece);
      length += std::ssize(text) - carried;
      if (!more) text.resize((text.size() + 63) / 64 * 64, 'N');
      const size_t whole = text.size() / 64;
      blocks.resize(blocks.size() + whole);
      PackBases({text.data(), whole * 64}, blocks.data() + blocks.size() - whole);
      text.erase(0, whole * 64);
      ENSIG_RETURN_IF_ERROR(context.Check());
      const int64_t total = genome.composition_.length + length;
      if (total > kMaxGenomeBases) {
        return fasta.lines().Error("more bases than the limit of {}", kMaxGenomeBases);
      }
      if (total / 2 > memory_bytes) {
        return absl::ResourceExhaustedError(
            fmt::format("{} needs more than the {} MiB of memory allowed; raise --memory",
                        source.name, memory_bytes >> 20));
      }
    }
    genome.composition_ +=
        genome.chromosomes_.emplace_back(fasta.name(), length, blocks).Count(0, length);
  }
  ENSIG_RETURN_IF_ERROR(fasta.status());
  return genome;
}

const Chromosome* Genome::Find(const std::string& name) const {
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) {
    return &chromosomes_[exact->second];
  }
  const auto similar = by_key_.find(ChromosomeKey(name));
  return similar == by_key_.end() ? nullptr : &chromosomes_[similar->second];
}

}  // namespace ensig
