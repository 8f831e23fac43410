#include "services/http_pages.h"

#include <httplib.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "ensig/runtime/status.h"
#include "services/address.h"

namespace ensig {
namespace {

std::string ServiceInfo(const ServerOptions& options) {
  return nlohmann::ordered_json{
      {"id", options.service_id},
      {"name", "ensig"},
      {"type", {{"group", "ensig"}, {"artifact", "ensig"}, {"version", "1.0.0"}}},
      {"description",
       "Finds the short DNA motifs that mark enhancers, over the gRPC API ensig.v1."},
      {"organization", {{"name", options.organization}, {"url", options.organization_url}}},
      {"version", ENSIG_VERSION}}
      .dump();
}

class RunningPages final : public HttpPages {
 public:
  ~RunningPages() override {
    server_.stop();
    if (listener_.joinable()) listener_.join();
  }

  void Serve(const std::string& path, const char* type,
             std::function<std::pair<int, std::string>()> answer) {
    server_.Get(path, [type, answer = std::move(answer)](const httplib::Request&,
                                                         httplib::Response& response) {
      const auto [status, body] = answer();
      response.status = status;
      response.set_content(body, type);
    });
  }

  bool Listen(const Address& address) {
    server_.new_task_queue = [] { return new httplib::ThreadPool(8); };
    server_.set_keep_alive_max_count(1)
        .set_keep_alive_timeout(1)
        .set_read_timeout(1)
        .set_payload_max_length(0);
    // httplib's own options would let two servers share the port.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    port_ = address.port == 0 ? server_.bind_to_any_port(address.host)
            : server_.bind_to_port(address.host, address.port) ? address.port
                                                               : -1;
    if (port_ < 0) return false;
    listener_ = std::thread([this] { server_.listen_after_bind(); });
    // Before that, stop() would do nothing.
    while (!server_.is_running()) std::this_thread::yield();
    return true;
  }

  int port() const override { return port_; }

 private:
  httplib::Server server_;
  std::thread listener_;
  int port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpPages>> HttpPages::Start(const ServerOptions& options,
                                                            std::function<std::string()> metrics,
                                                            std::function<bool()> ready) {
  ENSIG_ASSIGN_OR_RETURN(const Address address, ParseAddress("--http", options.http));
  auto pages = std::make_unique<RunningPages>();
  pages->Serve("/metrics", "text/plain; version=0.0.4",
               [metrics = std::move(metrics)] { return std::pair(200, metrics()); });
  pages->Serve("/service-info", "application/json",
               [info = ServiceInfo(options)] { return std::pair(200, info); });
  pages->Serve("/healthz", "text/plain", [] { return std::pair(200, "alive\n"); });
  pages->Serve("/readyz", "text/plain", [ready = std::move(ready)] {
    return ready() ? std::pair(200, "ready\n") : std::pair(503, "not ready\n");
  });
  if (pages->Listen(address)) return pages;
  return absl::FailedPreconditionError(
      fmt::format("cannot listen on {}; is the port in use?", options.http));
}

absl::Status CheckReady(const std::string& address) {
  ENSIG_ASSIGN_OR_RETURN(const Address parsed, ParseAddress("--http", address));
  httplib::Client client(parsed.host, parsed.port);
  client.set_connection_timeout(3);
  const httplib::Result answer = client.Get("/readyz");
  if (answer && answer->status == 200) return absl::OkStatus();
  return absl::UnavailableError(address + (answer ? " is not ready" : " does not answer"));
}

}  // namespace ensig
