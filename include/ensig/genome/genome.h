#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "ensig/genome/assembly.h"
#include "ensig/runtime/context.h"
#include "ensig/sequence/bases.h"
#include "ensig/sequence/fasta.h"

namespace ensig {

// Refuses a file that is not FASTA.
absl::StatusOr<FastaReader> OpenGenomeFasta(const Source& source);

// A whole genome in memory, at half a byte a base. It needs no index and writes none.
class Genome final : public Assembly {
 public:
  // Refuses a genome as soon as it outgrows `memory_bytes`.
  static absl::StatusOr<Genome> Read(const Source& source, int64_t memory_bytes,
                                     const Context& context);

  const Composition& composition() const { return composition_; }
  int64_t bytes() const { return composition_.length / 2; }

  absl::StatusOr<std::string> Fetch(const Chromosome& chromosome, int64_t start,
                                    int64_t end) const override {
    return Bases(chromosome, start, end);
  }

  // These take what Fetch() does, and cannot fail.
  std::string Bases(const Chromosome& chromosome, int64_t start, int64_t end) const {
    return UnpackBases(BlocksOf(chromosome), start, end);
  }
  Composition Count(const Chromosome& chromosome, int64_t start, int64_t end) const {
    return CompositionOf(BlocksOf(chromosome), start, end);
  }
  // Starts to load these bases, for a Count() that will follow.
  void Prefetch(const Chromosome& chromosome, int64_t start, int64_t end) const {
    for (int64_t block = start / 64; block <= std::min(end, start + 1024) / 64; block += 2) {
      __builtin_prefetch(BlocksOf(chromosome) + block);
    }
  }

 private:
  struct Unmap {
    size_t bytes;
    void operator()(BaseBlock* blocks) const;
  };

  explicit Genome(std::string name) : Assembly(std::move(name)) {}

  const BaseBlock* BlocksOf(const Chromosome& chromosome) const {
    return blocks_.get() + chromosome.first_block();
  }
  // Returns the first of `count` new blocks. Earlier ones may move.
  BaseBlock* Extend(int64_t count);

  std::unique_ptr<BaseBlock, Unmap> blocks_{nullptr, Unmap{0}};
  int64_t block_count_ = 0;
  Composition composition_;
};

}  // namespace ensig
