#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace ensig {

// Gathers a track in memory, since a bigWig file starts with the list of its chromosomes.
class BigWigTrack {
 public:
  // Chromosomes come one after another. A length of 0 means that it is not yet known.
  void Enter(const std::string& chromosome, int64_t length);
  // Values for `span` bases each, every `step`, after all earlier ones of this chromosome.
  void Add(int64_t start, int span, int step, std::vector<float> values);

  absl::Status Write(const std::string& path);

 private:
  struct Run {
    uint32_t start, span, step;
    std::vector<float> values;
  };
  struct Chromosome {
    std::string name;
    int64_t length = 0;
    std::vector<Run> runs;
  };

  std::vector<Chromosome> chromosomes_;
};

}  // namespace ensig
