file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(ensig ${sources})
target_compile_options(ensig PRIVATE -O2)
target_link_libraries(ensig PRIVATE ensig_services absl::cleanup absl::synchronization absl::time CLI11::CLI11 ${BIGWIG})
