file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(ensig_services STATIC ${sources})
target_compile_options(ensig_services PRIVATE -O1)
target_link_libraries(ensig_services PUBLIC ensig_actors ensig_stubs PRIVATE absl::random_random absl::time
                                     gRPC::grpc++_reflection nlohmann_json::nlohmann_json OpenSSL::Crypto
                                     PkgConfig::httplib SQLiteCpp)
