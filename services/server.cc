#include "services/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>
#include <malloc.h>

#include <condition_variable>
#include <thread>

#include "ensig/runtime/status.h"
#include "services/endpoints.h"
#include "services/gate.h"
#include "services/http_pages.h"
#include "services/resources.h"
#include "services/study_runner.h"

namespace ensig {
namespace {

using std::chrono::milliseconds;

std::string WithPort(const std::string& address, int port) {
  return fmt::format("{}:{}", address.substr(0, address.rfind(':')), port);
}

class RunningServer final : public Server {
 public:
  RunningServer(ServerOptions options, Access access, std::unique_ptr<StateFolder> state,
                const Budget& budget)
      : options_(std::move(options)),
        access_(std::move(access)),
        state_(std::move(state)),
        gate_(access_, has_port() ? &telemetry_ : nullptr, options_.limits),
        files_(*state_, options_.limits),
        studies_(*state_),
        locator_(options_, *state_, files_, studies_),
        engine_(budget),
        runner_(engine_, *state_, studies_, locator_, options_.limits) {
    const Backend backend{gate_, engine_, *state_, files_, studies_, locator_, runner_};
    endpoints_ = {FilesEndpoint(backend), StudiesEndpoint(backend), ModelsEndpoint(backend)};
  }

  ~RunningServer() override {
    caretaker_ = {};
    runner_.Suspend();
    // Watchers get a moment to hear that their study was suspended.
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + milliseconds(500));
  }

  absl::Status Listen() {
    if (has_port()) {
      ENSIG_RETURN_IF_ERROR(runner_.ResumeAll());
      grpc::EnableDefaultHealthCheckService(true);
      grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    }
    grpc::ServerBuilder builder;
    if (has_port()) builder.AddListeningPort(options_.listen, access_.credentials(), &port_);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Finds clients that have vanished, and lets clients do the same.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 600'000);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
    // Each call has a thread; this bounds those of calls that have not passed the gate.
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(8 * options_.limits.calls + 64));
    for (const auto& endpoint : endpoints_) builder.RegisterService(endpoint.get());
    server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::FailedPreconditionError(
          fmt::format("cannot listen on {}; is the port in use{}?", options_.listen,
                      options_.tls_key.empty() ? "" : ", or does the key not fit the certificate"));
    }
    if (!has_port()) return absl::OkStatus();
    UpdateHealth();
    caretaker_ = std::jthread([this](const std::stop_token& stop) { TakeCare(stop); });
    if (options_.http.empty()) return absl::OkStatus();
    ENSIG_ASSIGN_OR_RETURN(
        pages_,
        HttpPages::Start(options_, [this] { return Metrics(); }, [this] { return IsReady(); }));
    return absl::OkStatus();
  }

  std::string address() const override { return WithPort(options_.listen, port_); }
  std::string http_address() const override {
    return pages_ ? WithPort(options_.http, pages_->port()) : "";
  }
  std::shared_ptr<grpc::Channel> InProcessChannel() override {
    return server_->InProcessChannel({});
  }
  void RemoveTemporaryState() const override { state_->RemoveIfTemporary(); }

  void Drain() override {
    // A client needs a moment between a study's end and its downloads.
    constexpr milliseconds kQuiet(500);
    gate_.Drain();
    server_->GetHealthCheckService()->Shutdown();
    const auto now = [] { return std::chrono::steady_clock::now(); };
    const auto deadline = now() + std::chrono::seconds(options_.grace_seconds);
    for (auto until = now(); now() < deadline; std::this_thread::sleep_for(milliseconds(2))) {
      if (runner_.running() > 0 || gate_.open_calls() > 0) until = now() + kQuiet;
      if (now() >= until) break;
    }
  }

 private:
  bool has_port() const { return !options_.listen.empty(); }
  bool IsReady() const { return !gate_.draining() && state_->database().HasRoom(); }

  void UpdateHealth() {
    const bool ready = IsReady();
    if (std::exchange(was_ready_, ready) == ready) return;
    for (const char* service :
         {"", "ensig.v1.FilesService", "ensig.v1.StudiesService", "ensig.v1.ModelsService"}) {
      server_->GetHealthCheckService()->SetServingStatus(service, ready);
    }
  }

  void TakeCare(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    for (bool was_busy = false;
         !sleep.wait_for(lock, stop, milliseconds(250), [&] { return stop.stop_requested(); });) {
      UpdateHealth();
      gate_.CutStalled();
      const bool is_busy = runner_.running() > 0;
      if (std::exchange(was_busy, is_busy) && !is_busy) malloc_trim(0);
    }
  }

  std::string Metrics() const {
    const MemoryPool::Use memory = engine_.memory().use();
    return telemetry_.Metrics(std::to_array<Telemetry::Gauge>({
        {"ready", "1 if the server takes new work.", IsReady() ? 1 : 0},
        {"open_calls", "Calls in progress.", gate_.open_calls()},
        {"unfinished_studies", "Studies that run or wait.", runner_.running()},
        {"queued", "Studies and streams that wait for memory.", memory.waiting},
        {"reserved_memory_bytes", "What running work is estimated to need.", memory.bytes},
        {"memory_budget_bytes", "The value of --memory.", engine_.budget().memory_bytes},
    }));
  }

  ServerOptions options_;
  Access access_;
  std::unique_ptr<StateFolder> state_;
  Telemetry telemetry_;
  Gate gate_;
  FileStore files_;
  StudyStore studies_;
  Locator locator_;
  Engine engine_;
  StudyRunner runner_;
  std::array<std::unique_ptr<grpc::Service>, 3> endpoints_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<HttpPages> pages_;
  std::jthread caretaker_;
  std::optional<bool> was_ready_;
  int port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  ENSIG_ASSIGN_OR_RETURN(Access access, Access::From(options));
  ENSIG_RETURN_IF_ERROR(Locator::Check(options));
  const Budget budget{.threads = options.threads.value_or(AllowedThreads()),
                      .memory_bytes = options.memory_bytes.value_or(AllowedMemory())};
  ENSIG_RETURN_IF_ERROR(CheckRange("--threads", budget.threads, 1, 4096));
  ENSIG_RETURN_IF_ERROR(
      CheckRange("--memory, in MiB,", budget.memory_bytes >> 20, 1, int64_t{1} << 30));
  ENSIG_RETURN_IF_ERROR(CheckRange("--max-calls", options.limits.calls, 1, 100'000));
  ENSIG_RETURN_IF_ERROR(CheckRange("--max-studies", options.limits.studies, 1, 100'000));
  ENSIG_RETURN_IF_ERROR(CheckRange("--stall-timeout", options.limits.stall_seconds, 1, 1'000'000));
  ENSIG_RETURN_IF_ERROR(CheckRange("--grace", options.grace_seconds, 0, 1'000'000));
  ENSIG_ASSIGN_OR_RETURN(auto state,
                         StateFolder::Open(options.state, /*is_server=*/!options.listen.empty()));
  auto server =
      std::make_unique<RunningServer>(options, std::move(access), std::move(state), budget);
  ENSIG_RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace ensig
