#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace ensig {

// One sequence of an assembly.
class Chromosome {
 public:
  Chromosome(std::string name, int64_t length, int64_t first_block)
      : name_(std::move(name)), length_(length), first_block_(first_block) {}

  const std::string& name() const { return name_; }
  int64_t length() const { return length_; }
  // How many blocks of 64 bases those before it fill, when each starts a new block.
  int64_t first_block() const { return first_block_; }

 private:
  std::string name_;
  int64_t length_;
  int64_t first_block_;
};

// A genome's named sequences, wherever their bases are kept.
class Assembly {
 public:
  virtual ~Assembly() = default;

  const std::string& name() const { return name_; }
  const std::vector<Chromosome>& chromosomes() const { return chromosomes_; }

  // By its exact name, or else by another spelling of it. Null if there is none.
  const Chromosome* Find(const std::string& name) const;

  // Of one of chromosomes(), with 0 ≤ start ≤ end ≤ its length. One call at a time.
  virtual absl::StatusOr<std::string> Fetch(const Chromosome& chromosome, int64_t start,
                                            int64_t end) const = 0;

 protected:
  explicit Assembly(std::string name) : name_(std::move(name)) {}
  Assembly(Assembly&&) = default;
  Assembly& operator=(Assembly&&) = default;

  // Refuses a name that is taken, and one sequence too many, without naming a file.
  absl::Status CheckNew(const std::string& name) const;
  void Add(const std::string& name, int64_t length);

 private:
  std::string name_;
  std::vector<Chromosome> chromosomes_;
  absl::flat_hash_map<std::string, int> by_name_;
  absl::flat_hash_map<std::string, int> by_key_;
};

}  // namespace ensig
