#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ensig/runtime/context.h"
#include "ensig/sequence/bases.h"
#include "ensig/text/line_reader.h"

namespace ensig {

// One sequence of a genome, at half a byte a base.
class Chromosome {
 public:
  Chromosome(std::string name, int64_t length, std::vector<BaseBlock> blocks)
      : name_(std::move(name)), length_(length), blocks_(std::move(blocks)) {}

  const std::string& name() const { return name_; }
  int64_t length() const { return length_; }

  // Both need 0 ≤ start ≤ end ≤ length().
  std::string Bases(int64_t start, int64_t end) const;
  Composition Count(int64_t start, int64_t end) const {
    return CompositionOf(blocks_.data(), start, end);
  }

 private:
  std::string name_;
  int64_t length_;
  std::vector<BaseBlock> blocks_;
};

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
  std::string name_;
  std::vector<Chromosome> chromosomes_;
  absl::flat_hash_map<std::string, int> by_name_;
  absl::flat_hash_map<std::string, int> by_key_;
  Composition composition_;
};

}  // namespace ensig
