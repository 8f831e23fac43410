#include "services/gate.h"

#include <algorithm>
#include <deque>

#include "absl/cleanup/cleanup.h"
#include "ensig/runtime/status.h"
#include "services/calls.h"

namespace ensig {
namespace {

// Options are checked once for all clients, in messages that name their flags. A flag has the name
// of its field.
std::string FieldOfFlag(std::string_view message, const google::protobuf::Descriptor& request) {
  const size_t start = message.find("--");
  if (start == std::string_view::npos) return "";
  message.remove_prefix(start + 2);
  std::string name(message.substr(0, message.find_first_not_of("abcdefghijklmnopqrstuvwxyz-")));
  std::ranges::replace(name, '-', '_');
  for (std::deque<std::pair<std::string, const google::protobuf::Descriptor*>> open = {{"",
                                                                                        &request}};
       !open.empty(); open.pop_front()) {
    const auto [prefix, type] = open.front();
    for (int index = 0; index < type->field_count(); ++index) {
      const auto& field = *type->field(index);
      if (field.name() == name || field.name() == name + "s") return prefix + field.name();
      if (field.message_type() != nullptr && !field.is_repeated())
        open.emplace_back(prefix + field.name() + ".", field.message_type());
    }
  }
  return "";
}

grpc::Status ToGrpc(const absl::Status& status, const google::protobuf::Descriptor& request) {
  // The message travels in a trailer, which is limited to 8 KiB once escaped.
  constexpr size_t kLongest = 2000;
  std::string message(status.message().substr(0, kLongest));
  std::string field(status.GetPayload(kFieldPayload).value_or(absl::Cord()));
  if (field.empty() && absl::IsInvalidArgument(status)) field = FieldOfFlag(message, request);
  if (!field.empty()) message += fmt::format("{}{})", kFieldMark, field);
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

}  // namespace

bool Caller::Await(absl::FunctionRef<bool()> transfer) {
  waiting_since_ = Clock::now();
  const bool done = transfer();
  waiting_since_ = Clock::time_point::max();
  return done;
}

grpc::Status Gate::Serve(grpc::ServerContext& call, const google::protobuf::Descriptor& request,
                         Kind kind, Handler handler) {
  const auto start = Caller::Clock::now();
  const absl::StatusOr<std::string> name = access_.Identify(call);
  Caller caller(call, name.value_or(""));
  const absl::Status status = name.ok() ? Admit(caller, kind, handler) : name.status();
  if (telemetry_ != nullptr) {
    telemetry_->Record({request.name().substr(0, request.name().rfind("Request")), caller.name(),
                        call.peer(), status.code(),
                        std::chrono::duration<double>(Caller::Clock::now() - start).count()});
  }
  return ToGrpc(status, request);
}

absl::Status Gate::Admit(Caller& caller, Kind kind, Handler handler) {
  if (draining_ && kind == kNewWork) return absl::UnavailableError("the service is stopping");
  std::unique_lock lock(mutex_);
  if (std::ssize(callers_) >= int64_t{4} * limits_.calls ||
      std::ranges::count(callers_, caller.name(), &Caller::name) >= limits_.calls) {
    return absl::ResourceExhaustedError(
        fmt::format("too many open calls: a caller may have {}, and all together {}", limits_.calls,
                    4 * limits_.calls));
  }
  callers_.insert(&caller);
  lock.unlock();
  const absl::Cleanup leave = [&] {
    lock.lock();
    callers_.erase(&caller);
  };
  try {
    return handler(caller);
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

int64_t Gate::open_calls() const {
  const std::scoped_lock lock(mutex_);
  return std::ssize(callers_);
}

void Gate::CutStalled() {
  const auto deadline = Caller::Clock::now() - std::chrono::seconds(limits_.stall_seconds);
  const std::scoped_lock lock(mutex_);
  for (Caller* caller : callers_) {
    if (caller->waiting_since_.load() < deadline) caller->call_.TryCancel();
  }
}

}  // namespace ensig
