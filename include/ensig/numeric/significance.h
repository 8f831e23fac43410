#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ensig {

struct MannWhitney {
  double u = 0;  // Of the first sample.
  double p = 1;  // Two-sided, by the normal approximation with corrections for ties and continuity.
};

MannWhitney MannWhitneyTest(std::span<const double> a, std::span<const double> b);

// Vargha and Delaney's A: the chance that a value of `a` exceeds one of `b`, with ties shared.
double VarghaDelaneyA(std::span<const double> a, std::span<const double> b);

// One-sided tests of whether more positives than controls pass a threshold. P-values are natural
// logarithms, since they often underflow.
class EnrichmentTest {
 public:
  // Fisher's exact test.
  EnrichmentTest(int64_t positives, int64_t controls)
      : positives_(positives), controls_(controls) {}
  // The binomial test, where a passing record is a positive with probability `share` by chance.
  EnrichmentTest(int64_t positives, int64_t controls, double share)
      : positives_(positives), controls_(controls), share_(share) {}

  double LogP(int64_t true_positives, int64_t false_positives) const;
  // Of exactly this outcome: a quick lower bound of LogP().
  double LogProbability(int64_t true_positives, int64_t false_positives) const;
  bool IsAboveChance(int64_t true_positives, int64_t false_positives) const;

 private:
  // The probability of one more true positive and one fewer false one, over that of these.
  double Ratio(int64_t true_positives, int64_t false_positives) const;

  int64_t positives_;
  int64_t controls_;
  double share_ = 0;
};

// The natural logarithm of the two-sided p-value of Fisher's exact test.
double TwoSidedFisherLogP(int64_t positives, int64_t controls, int64_t true_positives,
                          int64_t false_positives);

// Benjamini and Hochberg's q-values for ascending p-values, all as logarithms.
std::vector<double> LogQValues(std::span<const double> log_ps);

}  // namespace ensig
