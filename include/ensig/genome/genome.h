#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ensig/runtime/context.h"
#include "ensig/sequence/bases.h"
#include "ensig/sequence/fasta.h"

namespace ensig {

// One sequence of a genome, at half a byte a base.
class Chromosome {
 public:
  Chromosome(std::string name, int64_t length) : name_(std::move(name)), length_(length) {}

  const std::string& name() const { return name_; }
  int64_t length() const { return length_; }

  // Both need 0 ≤ start ≤ end ≤ length().
  std::string Bases(int64_t start, int64_t end) const;
  Composition Count(int64_t start, int64_t end) const { return CompositionOf(blocks_, start, end); }

  // Starts to load these bases, for a Count() that will follow.
  void Prefetch(int64_t start, int64_t end) const {
    for (int64_t block = start / 64; block <= std::min(end, start + 1024) / 64; block += 2) {
      __builtin_prefetch(blocks_ + block);
    }
  }

 private:
  friend class Genome;

  std::string name_;
  int64_t length_;
  const BaseBlock* blocks_ = nullptr;
};

// Refuses a file that is not FASTA.
absl::StatusOr<FastaReader> OpenGenomeFasta(const Source& source);

// A whole genome in memory. It needs no index and writes none.
class Genome {
 public:
  // Refuses a genome as soon as it outgrows `memory_bytes`.
  static absl::StatusOr<Genome> Read(const Source& source, int64_t memory_bytes,
                                     const Context& context);

  const std::string& name() const { return name_; }
  const std::vector<Chromosome>& chromosomes() const { return chromosomes_; }
  const Composition& composition() const { return composition_; }
  int64_t bytes() const { return composition_.length / 2; }

  // By its exact name, or else by another spelling of it. Null if there is none.
  const Chromosome* Find(const std::string& name) const;

 private:
  struct Unmap {
    size_t bytes;
    void operator()(BaseBlock* blocks) const;
  };

  // Returns the first of `count` new blocks. Earlier ones may move.
  BaseBlock* Extend(int64_t count);

  std::string name_;
  std::unique_ptr<BaseBlock, Unmap> blocks_{nullptr, Unmap{0}};
  int64_t block_count_ = 0;
  std::vector<Chromosome> chromosomes_;
  absl::flat_hash_map<std::string, int> by_name_;
  absl::flat_hash_map<std::string, int> by_key_;
  Composition composition_;
};

}  // namespace ensig
