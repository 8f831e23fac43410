#include "ensig/genome/genome.h"

#include <sys/mman.h>

#include <new>
#include <utility>

#include "ensig/runtime/limits.h"
#include "ensig/sequence/fasta.h"
#include "ensig/sequence/record.h"

namespace ensig {

std::string Chromosome::Bases(int64_t start, int64_t end) const {
  const int64_t first = start / 64;
  const int64_t count = (end + 63) / 64 - first;
  std::string bases(count * 64, 0);
  UnpackBases(blocks_ + first, count, bases.data());
  bases.resize(end - first * 64);
  bases.erase(0, start - first * 64);
  return bases;
}

absl::StatusOr<FastaReader> OpenGenomeFasta(const Source& source) {
  ENSIG_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(source, "a genome in FASTA"));
  ENSIG_ASSIGN_OR_RETURN(const bool is_fasta, StartsFasta(lines));
  if (!is_fasta) {
    return lines.Error("expected a genome in FASTA, but found {}", Quoted(lines.line()));
  }
  return FastaReader(std::move(lines));
}

void Genome::Unmap::operator()(BaseBlock* blocks) const { munmap(blocks, bytes); }

// A mapping grows without a copy, so a genome never needs twice its size.
BaseBlock* Genome::Extend(int64_t count) {
  constexpr size_t kStep = size_t{64} << 20;
  block_count_ += count;
  const size_t held = blocks_.get_deleter().bytes;
  const size_t needed = (block_count_ * sizeof(BaseBlock) / kStep + 1) * kStep;
  if (needed > held) {
    void* memory =
        blocks_ ? mremap(blocks_.get(), held, needed, MREMAP_MAYMOVE)
                : mmap(nullptr, needed, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, needed, MADV_HUGEPAGE);
    std::ignore = blocks_.release();
    blocks_ = {static_cast<BaseBlock*>(memory), Unmap{needed}};
  }
  return blocks_.get() + block_count_ - count;
}

absl::StatusOr<Genome> Genome::Read(const Source& source, int64_t memory_bytes,
                                    const Context& context) {
  constexpr size_t kPiece = size_t{1} << 15;
  ENSIG_ASSIGN_OR_RETURN(FastaReader fasta, OpenGenomeFasta(source));
  Genome genome;
  genome.name_ = source.name;
  std::string text;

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

    for (bool more = true; more;) {
      more = fasta.ReadBases(text, kPiece);
      const int64_t packed = more ? std::ssize(text) / 64 * 64 : std::ssize(text);
      if (!more) text.resize((text.size() + 63) / 64 * 64, 'N');
      const size_t whole = text.size() / 64 * 64;
      BaseBlock* blocks = genome.Extend(std::ssize(text) / 64);
      PackBases({text.data(), whole}, blocks);
      text.erase(0, whole);
      length += packed;
      genome.composition_ += CompositionOf(blocks, 0, packed);
      ENSIG_RETURN_IF_ERROR(context.Check());
      const int64_t total = genome.composition_.length;
      if (total > kMaxGenomeBases) {
        return fasta.lines().Error("more bases than the limit of {}", kMaxGenomeBases);
      }
      if (total / 2 > memory_bytes) {
        return absl::ResourceExhaustedError(
            fmt::format("{} needs more than the {} MiB of memory allowed; raise --memory",
                        source.name, memory_bytes >> 20));
      }
    }
    genome.chromosomes_.emplace_back(fasta.name(), length);
  }
  ENSIG_RETURN_IF_ERROR(fasta.status());
  const BaseBlock* blocks = genome.blocks_.get();
  for (Chromosome& chromosome : genome.chromosomes_) {
    chromosome.blocks_ = blocks;
    blocks += (chromosome.length() + 63) / 64;
  }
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
