#pragma once

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "fmt/core.h"

namespace ensig {

// An error that the user can mend by changing a file or an option.
template <typename... Args>
absl::Status BadInput(fmt::format_string<Args...> message, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(message, std::forward<Args>(args)...));
}

inline constexpr char kFieldPayload[] = "ensig/field";

// Notes which field of a request an error is about. Called from the innermost field outwards.
inline absl::Status InField(std::string field, absl::Status status) {
  if (const auto inner = status.GetPayload(kFieldPayload))
    field.append(".").append(std::string(*inner));
  status.SetPayload(kFieldPayload, absl::Cord(field));
  return status;
}

// Starts the message of RESOURCE_EXHAUSTED where the user's input is not to blame.
inline constexpr char kDiskFull[] = "the disk is full";

// Refuses a value outside [low, high], and NaN.
template <typename T, typename Low, typename High>
absl::Status CheckRange(std::string_view what, T value, Low low, High high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return BadInput("{} must be from {} to {}, not {}", what, low, high, value);
}

}  // namespace ensig

#define ENSIG_RETURN_IF_ERROR(expression)                               \
  do {                                                                  \
    if (absl::Status ensig_status = (expression); !ensig_status.ok()) { \
      return ensig_status;                                              \
    }                                                                   \
  } while (false)

#define ENSIG_JOIN_EXPANDED(a, b) a##b
#define ENSIG_JOIN(a, b) ENSIG_JOIN_EXPANDED(a, b)
#define ENSIG_ASSIGN_THROUGH(temporary, target, expression) \
  auto temporary = (expression);                            \
  if (!temporary.ok()) return temporary.status();           \
  target = *std::move(temporary)

// Assigns a StatusOr's value to `target`, which may be a declaration, or returns its error.
#define ENSIG_ASSIGN_OR_RETURN(target, expression) \
  ENSIG_ASSIGN_THROUGH(ENSIG_JOIN(ensig_result_, __COUNTER__), target, expression)
