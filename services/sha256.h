#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

struct evp_md_ctx_st;

namespace ensig {

class Sha256 {
 public:
  Sha256();

  void Add(std::string_view bytes);
  // In lower-case hexadecimal. Call it once.
  std::string Finish();

  static std::string Of(std::string_view bytes);
  static absl::StatusOr<std::string> OfFile(const std::filesystem::path& path);

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

}  // namespace ensig
