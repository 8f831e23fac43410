#pragma once

#include "clients/cli/connection.h"
#include "ensig/v1/studies.grpc.pb.h"

namespace ensig {

using StudiesStub = v1::StudiesService::Stub;

// For calls that tidy up after an interrupt, and so ignore it.
template <typename Request, typename Response>
absl::Status Tell(const Connection& connection, const std::string& id,
                  grpc::Status (StudiesStub::*method)(grpc::ClientContext*, const Request&,
                                                      Response*)) {
  Call call(connection, {});
  Request request;
  request.set_id(id);
  Response response;
  return FromGrpc((StudiesStub(connection.channel()).*method)(&call, request, &response));
}

absl::StatusOr<v1::Study> GetStudy(const Connection& connection, const std::string& id);

// Shows the study until its end, through restarts of its server. If the invocation has an --out,
// the results go there.
absl::Status FollowAndDownload(const Connection& connection, const Invocation& invocation,
                               const v1::Study& study);

}  // namespace ensig
