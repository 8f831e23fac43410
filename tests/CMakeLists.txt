find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cc)
add_executable(unit_tests ${sources})
target_compile_options(unit_tests PRIVATE -O1)
target_link_libraries(unit_tests PRIVATE ensig_actors Eigen3::Eigen GTest::gmock GTest::gtest_main
                                         hwy::hwy rapidcheck)
add_test(NAME unit_tests COMMAND unit_tests)

# Needs clang; see scripts/fuzz.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cc)
target_link_libraries(fuzzer PRIVATE ensig_library)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

add_executable(count_kmers benchmarks/count_kmers.cc)
target_link_libraries(count_kmers PRIVATE ensig_library)
