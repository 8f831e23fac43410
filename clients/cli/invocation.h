#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "ensig/v1/models.pb.h"
#include "services/server.h"

namespace ensig {

struct ScanOptions {
  v1::ScanRequest request;
  std::string bigwig;
  std::string candidates;
  bool whole_windows = false;
};

struct ClientOptions {
  std::string server;  // If empty, the service runs inside this process.
  // Files.
  std::string token_file;
  std::string tls_ca;
  std::string tls_certificate;
  std::string tls_key;
  bool plaintext = false;
  int reconnect_seconds = 120;
};

// A parsed command line. Its files have a name and a path, but no digest yet.
struct Invocation {
  v1::StudySpec spec;
  std::vector<v1::File> models;
  v1::File variants;
  ScanOptions scan;
  std::string study_id;
  std::string out;
  bool overwrite = false;
  bool quiet = false;
  bool stop_with_input = false;
  ClientOptions client;
  ServerOptions service;
};

// What the commands do.
absl::Status RunStudy(const Invocation& invocation);
absl::Status MergeShards(const Invocation& invocation);
absl::Status CheckHealth(const Invocation& invocation);
absl::Status ListStudies(const Invocation& invocation);
absl::Status WatchStudy(const Invocation& invocation);
absl::Status CancelStudy(const Invocation& invocation);
absl::Status FetchStudy(const Invocation& invocation);
absl::Status DeleteStudy(const Invocation& invocation);
absl::Status PrintPredictions(const Invocation& invocation);
absl::Status PrintScan(const Invocation& invocation);
absl::Status PrintVariants(const Invocation& invocation);
absl::Status PrintExplanations(const Invocation& invocation);
absl::Status PrintWeights(const Invocation& invocation);
absl::Status PrintDescription(const Invocation& invocation);
absl::Status PrintFeatures(const Invocation& invocation);
absl::Status RunServer(const Invocation& invocation);

}  // namespace ensig
