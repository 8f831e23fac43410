#pragma once

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <string>

#include "absl/status/status.h"

// What the gRPC handlers, and their clients, share.
namespace ensig {

inline constexpr size_t kChunkBytes = size_t{1} << 20;

// Fills one page from a store's List(), and returns the token of the next page, if there is one.
template <typename Store, typename Request, typename Page, typename Key>
std::string FillPage(const Store& store, const Request& request, Page& page, Key key) {
  constexpr int kMost = 100;
  const int size = request.page_size() > 0 ? std::min(request.page_size(), kMost) : kMost;
  const auto items = store.List(request.page_token(), size + 1);
  const bool more = std::ssize(items) > size;
  page.Add(items.begin(), more ? items.end() - 1 : items.end());
  return more ? std::invoke(key, items[size - 1]) : "";
}

// Runs a handler. Abseil's status codes are gRPC's.
template <typename Handler>
grpc::Status Serve(Handler handler) {
  try {
    const absl::Status status = handler();
    // The message travels in a trailer, which is limited to 8 KiB once escaped.
    constexpr size_t kLongestMessage = 2000;
    return {static_cast<grpc::StatusCode>(status.code()),
            std::string(status.message().substr(0, kLongestMessage))};
  } catch (const std::exception& error) {
    return {grpc::StatusCode::INTERNAL, error.what()};
  }
}

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace ensig
