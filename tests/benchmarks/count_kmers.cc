// Prints the seconds that counting the 4-mers of a FASTA file takes, once it is in memory.

#include <algorithm>
#include <chrono>
#include <iostream>

#include "ensig/features/encoder.h"
#include "ensig/features/feature_set.h"
#include "ensig/sequence/entries.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 2) return 2;
  const auto reader = ensig::EntryReader::Open({argv[1], argv[1]}).value();
  std::vector<ensig::Record> records;
  while (const auto entry = reader->Next().value()) records.push_back(entry->record);
  const ensig::Encoder encoder(ensig::NamedFeatures("kmers:4:stranded").value());
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    encoder.Encode(records, ensig::Matrix<float>(std::ssize(records), encoder.width(),
                                                 ensig::Uninitialized()));
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  std::cout << best.count() << '\n';
}
