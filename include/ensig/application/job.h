#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "ensig/runtime/context.h"

namespace ensig {

// Responses of one call, in order, each well under gRPC's 4 MiB.
using Responses = std::vector<std::shared_ptr<google::protobuf::Message>>;

// Work whose answer is a stream, cut into tasks that hold a bounded part of the input each.
class Job {
 public:
  // Tasks may run at once and beside Next(); their responses are sent in the order of the tasks.
  // The job outlives them.
  using Task = std::function<absl::StatusOr<Responses>(const Context&)>;

  virtual ~Job() = default;

  // Reads on, and returns an empty task at the end. One call at a time.
  virtual absl::StatusOr<Task> Next(const Context& context) = 0;

  // Sees each response just before it is sent, for what depends on those before it.
  virtual void InOrder(google::protobuf::Message& /*response*/) {}
};

}  // namespace ensig
