#pragma once

#include <cstdint>
#include <memory>

#include "ensig/genome/assembly.h"
#include "ensig/runtime/context.h"
#include "ensig/text/line_reader.h"

namespace ensig {

// For work that looks at parts of a genome. Where samtools' index lies beside the file and fits it,
// bases are read as they are asked for. Any other genome is read whole, with the same results.
absl::StatusOr<std::unique_ptr<Assembly>> OpenAssembly(const Source& source, int64_t memory_bytes,
                                                       const Context& context);

}  // namespace ensig
