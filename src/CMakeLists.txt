file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(ensig_library STATIC ${sources})
include(report/page/page.cmake)
target_include_directories(ensig_library PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR})
# The kernels keep vectors in arrays, which needs their size at compile time; Arm uses NEON.
target_compile_definitions(
  ensig_library
  PUBLIC ENSIG_VERSION="${PROJECT_VERSION}"
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(
  ensig_library
  PUBLIC ensig_messages absl::btree absl::flat_hash_map absl::function_ref absl::statusor fmt::fmt
  PRIVATE absl::flat_hash_set absl::random_random absl::strings Boost::headers Eigen3::Eigen hwy::hwy
          hwy::hwy_contrib nlohmann_json::nlohmann_json PkgConfig::htslib PkgConfig::xxhash)
