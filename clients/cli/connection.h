#pragma once

#include <grpcpp/grpcpp.h>

#include <functional>
#include <memory>
#include <stop_token>

#include "absl/functional/function_ref.h"
#include "clients/cli/interrupt.h"
#include "clients/cli/invocation.h"
#include "ensig/runtime/status.h"
#include "services/calls.h"

namespace ensig {

// A channel to the server that the user named, or to a service inside this process.
class Connection {
 public:
  // A local service keeps its state in `state`, or else in a temporary folder.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const Invocation& invocation,
                                                          const std::string& state = "");

  Connection() = default;
  ~Connection() { BeforeForcedExit(nullptr); }

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  const std::string& token() const { return token_; }
  bool is_local() const { return local_ != nullptr; }

  // Makes every file of a request known to the service. A file is uploaded unless the service
  // already holds it or can read it in place; then it gets a digest only if that is asked for.
  absl::Status Share(google::protobuf::Message& request, bool with_digests = false) const;
  // The same for a file that is read only once: the local service reads even a pipe in place.
  absl::Status ShareOnce(v1::File& file) const {
    return is_local() ? absl::OkStatus() : Share(file);
  }

  // Repeats a call for as long as a server may take to restart. `progress` is whatever grows when
  // the call gets on, which starts the wait afresh.
  absl::Status Persist(absl::FunctionRef<absl::Status()> call, const int64_t& progress = 0) const;

 private:
  absl::Status ShareFile(v1::File& file, bool with_digest) const;
  absl::StatusOr<bool> NameOnServer(v1::File& file) const;
  absl::StatusOr<std::string> Upload(const v1::File& file) const;

  std::unique_ptr<Server> local_;
  std::shared_ptr<grpc::Channel> channel_;
  std::string token_;
  std::chrono::seconds patience_{0};
};

// The context of a call, with the user's token. By default, an interrupt cancels it.
class Call : public grpc::ClientContext {
 public:
  explicit Call(const Connection& connection, const std::stop_token& stop = Interruption())
      : cancel_(stop, [this] { TryCancel(); }) {
    if (!connection.token().empty()) AddMetadata("authorization", "Bearer " + connection.token());
  }

 private:
  std::stop_callback<std::function<void()>> cancel_;
};

// Passes each response to `take`, and ends the call early if that fails.
template <typename Response, typename Reader, typename Take>
absl::Status ReadAll(Call& call, Reader& reader, Take take) {
  absl::Status taken;
  for (Response response; taken.ok() && reader.Read(&response);) taken = take(response);
  if (!taken.ok()) call.TryCancel();
  const absl::Status finished = FromGrpc(reader.Finish());
  return taken.ok() ? finished : taken;
}

}  // namespace ensig
