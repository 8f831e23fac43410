#include "services/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include <array>
#include <regex>

#include "actors/engine.h"
#include "ensig/text/line_reader.h"
#include "services/endpoints.h"
#include "services/file_store.h"
#include "services/resources.h"
#include "services/state_folder.h"
#include "services/study_store.h"

namespace ensig {
namespace {

// The service has neither encryption nor access control, so it stays on this machine.
absl::Status CheckLoopback(const std::string& listen) {
  static const std::regex kLoopback(R"((localhost|127(\.\d{1,3}){3}|\[::1\]):(\d{1,5}))");
  std::smatch parts;
  if (!std::regex_match(listen, parts, kLoopback)) {
    return BadInput("--listen takes a loopback address and a port, such as 127.0.0.1:7464, not {}",
                    Quoted(listen));
  }
  return CheckRange("the port", std::stoi(parts[3]), 0, 65535);
}

class RunningServer final : public Server {
 public:
  RunningServer(std::unique_ptr<StateFolder> state, const Budget& budget, std::string listen)
      : state_(std::move(state)),
        listen_(std::move(listen)),
        engine_(budget),
        files_(state_->files(), /*allow_paths=*/listen_.empty(),
               std::bind_front(&StudyStore::FindResult, &studies_)),
        studies_(state_->studies(), engine_),
        endpoints_{FilesEndpoint(files_), StudiesEndpoint(studies_, files_),
                   ModelsEndpoint(engine_, studies_, files_)} {}

  ~RunningServer() override {
    studies_.Close();
    // Watchers get a moment to hear that their study was cancelled.
    if (server_) {
      server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
    }
  }

  absl::Status Listen() {
    if (!listen_.empty()) {
      grpc::EnableDefaultHealthCheckService(true);
      grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    }
    grpc::ServerBuilder builder;
    if (!listen_.empty()) {
      builder.AddListeningPort(listen_, grpc::InsecureServerCredentials(), &port_);
    }
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    for (const auto& endpoint : endpoints_) builder.RegisterService(endpoint.get());
    server_ = builder.BuildAndStart();
    return server_ ? absl::OkStatus()
                   : absl::FailedPreconditionError(
                         fmt::format("cannot listen on {}; is the port in use?", listen_));
  }

  std::string address() const override {
    return fmt::format("{}:{}", listen_.substr(0, listen_.rfind(':')), port_);
  }
  std::shared_ptr<grpc::Channel> InProcessChannel() override {
    return server_->InProcessChannel({});
  }
  void RemoveTemporaryState() const override { state_->RemoveIfTemporary(); }

 private:
  std::unique_ptr<StateFolder> state_;
  std::string listen_;
  Engine engine_;
  FileStore files_;
  StudyStore studies_;
  std::array<std::unique_ptr<grpc::Service>, 3> endpoints_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  if (!options.listen.empty()) ENSIG_RETURN_IF_ERROR(CheckLoopback(options.listen));
  const Budget budget{.threads = options.threads.value_or(AllowedThreads()),
                      .memory_bytes = options.memory_bytes.value_or(AllowedMemory())};
  ENSIG_RETURN_IF_ERROR(CheckRange("--threads", budget.threads, 1, 4096));
  ENSIG_RETURN_IF_ERROR(
      CheckRange("--memory, in MiB,", budget.memory_bytes >> 20, 1, int64_t{1} << 30));
  ENSIG_ASSIGN_OR_RETURN(auto state, StateFolder::Open(options.state));
  auto server = std::make_unique<RunningServer>(std::move(state), budget, options.listen);
  ENSIG_RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace ensig
