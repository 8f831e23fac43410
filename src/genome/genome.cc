#include "ensig/genome/genome.h"

#include <sys/mman.h>

#include <new>
#include <utility>

#include "ensig/runtime/limits.h"
#include "ensig/sequence/fasta.h"

namespace ensig {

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
  Genome genome(source.name);
  std::string text;
  while (fasta.Next()) {
    if (const absl::Status refusal = genome.CheckNew(fasta.name()); !refusal.ok()) {
      return fasta.lines().Error("{}", std::string(refusal.message()));
    }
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
    genome.Add(fasta.name(), length);
  }
  ENSIG_RETURN_IF_ERROR(fasta.status());
  return genome;
}

}  // namespace ensig
