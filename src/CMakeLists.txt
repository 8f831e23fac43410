file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(ensig_library STATIC ${sources})
include(report/page/page.cmake)
target_include_directories(ensig_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(ensig_library PUBLIC cxx_std_20)
# The kernels keep vectors in arrays, which needs their size at compile time; Arm uses NEON.
target_compile_definitions(
  ensig_library
  PUBLIC ENSIG_VERSION="${PROJECT_VERSION}"
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(
  ensig_library
  PUBLIC ensig_messages absl::btree absl::flat_hash_map absl::function_ref absl::statusor fmt::fmt
  PRIVATE absl::flat_hash_set absl::random_random absl::strings hwy::hwy hwy::hwy_contrib
          PkgConfig::htslib PkgConfig::xxhash
          "$<BUILD_INTERFACE:Boost::headers;Eigen3::Eigen;nlohmann_json::nlohmann_json>")
