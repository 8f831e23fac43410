#pragma once

#include <memory>

namespace grpc {
class Service;
}

namespace ensig {

class Engine;
class FileStore;
class Gate;
class Locator;
class StateFolder;
class StudyRunner;
class StudyStore;

// What the handlers call. It must outlive them.
struct Backend {
  Gate& gate;
  Engine& engine;
  const StateFolder& state;
  const FileStore& files;
  const StudyStore& studies;
  const Locator& locator;
  StudyRunner& runner;
};

// The gRPC services. Their handlers only convert and call.
std::unique_ptr<grpc::Service> FilesEndpoint(const Backend& backend);
std::unique_ptr<grpc::Service> StudiesEndpoint(const Backend& backend);
std::unique_ptr<grpc::Service> ModelsEndpoint(const Backend& backend);

}  // namespace ensig
