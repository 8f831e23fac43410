#include <cstdio>

#include "clients/cli/interrupt.h"
#include "clients/cli/invocation.h"
#include "ensig/runtime/status.h"

namespace ensig {

absl::Status RunServer(const Invocation& invocation) {
  ServerOptions options = invocation.service;
  if (options.listen.empty()) options.listen = "127.0.0.1:7464";
  ENSIG_ASSIGN_OR_RETURN(const auto server, Server::Start(options));
  BeforeForcedExit([&] { server->RemoveTemporaryState(); });
  fmt::print(stderr, "ensig is listening on {}\n", server->address());
  AwaitInterrupt();
  BeforeForcedExit(nullptr);
  return absl::OkStatus();
}

}  // namespace ensig
