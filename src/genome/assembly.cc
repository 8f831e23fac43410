#include "ensig/genome/assembly.h"

#include "ensig/runtime/limits.h"
#include "ensig/sequence/record.h"
#include "ensig/text/line_reader.h"

namespace ensig {

const Chromosome* Assembly::Find(const std::string& name) const {
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) {
    return &chromosomes_[exact->second];
  }
  const auto similar = by_key_.find(ChromosomeKey(name));
  return similar == by_key_.end() ? nullptr : &chromosomes_[similar->second];
}

absl::Status Assembly::CheckNew(const std::string& name) const {
  if (std::ssize(chromosomes_) == kMaxScaffolds) {
    return BadInput("more sequences than the limit of {}", kMaxScaffolds);
  }
  if (by_name_.contains(name)) return BadInput("a second sequence is named {}", Quoted(name));
  return absl::OkStatus();
}

void Assembly::Add(const std::string& name, int64_t length) {
  const int index = static_cast<int>(chromosomes_.size());
  const Chromosome* last = index == 0 ? nullptr : &chromosomes_.back();
  const int64_t first_block =
      last == nullptr ? 0 : last->first_block() + (last->length() + 63) / 64;
  chromosomes_.emplace_back(name, length, first_block);
  by_name_.emplace(name, index);
  by_key_.emplace(ChromosomeKey(name), index);
}

}  // namespace ensig
