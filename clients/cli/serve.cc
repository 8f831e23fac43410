#include "clients/cli/interrupt.h"
#include "clients/cli/invocation.h"
#include "ensig/runtime/status.h"
#include "services/http_pages.h"

namespace ensig {

absl::Status RunServer(const Invocation& invocation) {
  ServerOptions options = invocation.service;
  if (options.listen.empty()) options.listen = "127.0.0.1:7464";
  ENSIG_ASSIGN_OR_RETURN(const auto server, Server::Start(options));
  BeforeForcedExit([&] { server->RemoveTemporaryState(); },
                   std::chrono::seconds(options.grace_seconds + 10));
  fmt::print(stderr, "ensig is listening on {}\n", server->address());
  if (!options.http.empty())
    fmt::print(stderr, "Its metrics are at http://{}/metrics\n", server->http_address());
  if (invocation.stop_with_input) InterruptAtEndOfInput();
  AwaitInterrupt();
  server->Drain();
  BeforeForcedExit(nullptr, std::chrono::seconds(options.grace_seconds + 10));
  return absl::OkStatus();
}

absl::Status CheckHealth(const Invocation& invocation) {
  return CheckReady(invocation.service.http);
}

}  // namespace ensig
