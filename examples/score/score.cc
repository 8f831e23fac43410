// Prints a model's score for each sequence: score MODEL BASES...

#include <iostream>
#include <vector>

#include "ensig/application/predictor.h"

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: score MODEL BASES...\n";
    return 2;
  }
  const auto predictor = ensig::Predictor::Load({.path = argv[1], .name = argv[1]});
  if (!predictor.ok()) {
    std::cerr << predictor.status().message() << '\n';
    return 2;
  }
  std::vector<ensig::Record> records;
  for (int at = 2; at < argc; ++at) records.push_back({.bases = argv[at]});
  for (const std::optional<double>& score : (*predictor)->Score(records, ensig::Context())) {
    score ? std::cout << *score << '\n' : std::cout << "NA\n";
  }
}
