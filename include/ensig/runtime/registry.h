#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ensig/runtime/status.h"

namespace ensig {

template <typename T>
struct Registered {
  std::string_view name;
  T value;
};

// The value called `name`, or an error that lists what `option` takes.
template <typename T>
absl::StatusOr<T> FindRegistered(std::span<const Registered<T>> registry, std::string_view option,
                                 std::string_view name) {
  std::string names;
  for (const Registered<T>& entry : registry) {
    if (entry.name == name) return entry.value;
    names.append(names.empty() ? "" : ", ").append(entry.name);
  }
  return BadInput("{} takes one of {}, not '{:.40}'", option, names, name);
}

}  // namespace ensig
