#pragma once

#include <grpcpp/support/status.h>

#include <algorithm>
#include <functional>
#include <string>

#include "ensig/runtime/status.h"

namespace ensig {

// What the gRPC handlers, and their clients, share.

inline constexpr size_t kChunkBytes = size_t{1} << 20;
// Where an error is about one field, its message ends like " (field spec.runs)".
inline constexpr std::string_view kFieldMark = " (field ";

// Fills one page from a store's List(), and returns the token of the next page, if there is one.
template <typename Store, typename Request, typename Page, typename Key>
absl::StatusOr<std::string> FillPage(const Store& store, const std::string& owner,
                                     const Request& request, Page& page, Key key) {
  constexpr int kMost = 100;
  const int size = request.page_size() > 0 ? std::min(request.page_size(), kMost) : kMost;
  ENSIG_ASSIGN_OR_RETURN(const auto items, store.List(owner, request.page_token(), size + 1));
  size_t bytes = 0;
  for (const auto& item : items) {
    if (page.size() == size || bytes > kChunkBytes) return std::invoke(key, *page.rbegin());
    bytes += item.ByteSizeLong();
    *page.Add() = item;
  }
  return "";
}

// Abseil's status codes are gRPC's. The field means nothing to a user of flags.
inline absl::Status FromGrpc(const grpc::Status& status) {
  const std::string message = status.error_message();
  return {static_cast<absl::StatusCode>(status.error_code()),
          message.substr(0, message.rfind(kFieldMark))};
}

}  // namespace ensig
