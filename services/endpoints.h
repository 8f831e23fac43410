#pragma once

#include <memory>

namespace grpc {
class Service;
}

// The gRPC services. Their handlers only convert and call; what they are given must outlive them.
namespace ensig {

class Engine;
class FileStore;
class StudyStore;

std::unique_ptr<grpc::Service> FilesEndpoint(const FileStore& files);
std::unique_ptr<grpc::Service> StudiesEndpoint(StudyStore& studies, const FileStore& files);
std::unique_ptr<grpc::Service> ModelsEndpoint(Engine& engine, const StudyStore& studies,
                                              const FileStore& files);

}  // namespace ensig
