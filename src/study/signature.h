#pragma once

#include "ensig/study/outcome.h"

namespace ensig {

// The ranking, the curve and, if there is a model, what each of its motifs does alone.
v1::Signature SignatureOf(const Sample& sample, const FeatureTable& table,
                          const MethodResults& results, const UnitResult& refit,
                          const std::optional<v1::Model>& model);

}  // namespace ensig
