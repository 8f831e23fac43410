#pragma once

#include <grpcpp/grpcpp.h>

#include <functional>
#include <memory>
#include <stop_token>

#include "clients/cli/interrupt.h"
#include "clients/cli/invocation.h"
#include "ensig/runtime/status.h"
#include "services/calls.h"

namespace ensig {

// The context of a call that an interrupt cancels.
class Call : public grpc::ClientContext {
 public:
  Call() : cancel_(Interruption(), [this] { TryCancel(); }) {}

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

// A channel to the server that the user named, or to a service inside this process.
class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const Invocation& invocation);

  Connection() = default;
  ~Connection() { BeforeForcedExit(nullptr); }

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  bool is_local() const { return local_ != nullptr; }

  // Makes every file of a request known to the service. A file is uploaded unless the service
  // already holds it or can read it in place; then it gets a digest only if that is asked for.
  absl::Status Share(google::protobuf::Message& request, bool with_digests = false) const;

  // The same for a file that is read only once: the local service reads even a pipe in place.
  absl::Status ShareOnce(v1::File& file) const {
    return is_local() ? absl::OkStatus() : Share(file);
  }

 private:
  absl::Status ShareFile(v1::File& file, bool with_digest) const;

  std::unique_ptr<Server> local_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace ensig
