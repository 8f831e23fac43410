#include "ensig/learning/model_file.h"

#include <xxhash.h>

#include <bit>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>

namespace ensig {
namespace {

constexpr std::string_view kMagic = "ENSIGMDL";
constexpr uint32_t kFormatVersion = 1;
constexpr size_t kVersionAt = kMagic.size();
constexpr size_t kChecksumAt = kVersionAt + sizeof(uint32_t);
constexpr size_t kBodyAt = kChecksumAt + sizeof(uint64_t);

static_assert(std::endian::native == std::endian::little);

uint64_t Checksum(std::string_view file) {
  return XXH3_64bits(file.data() + kBodyAt, file.size() - kBodyAt);
}

std::string ReadStart(const Source& source, size_t count) {
  std::string bytes(count, 0);
  std::ifstream file(source.path, std::ios::binary);
  bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

absl::Status NotAModel(const std::string& name) {
  return BadInput("{}: expected a model.ensig file from a study, but found something else", name);
}

}  // namespace

std::string SerializeModel(const v1::Model& model) {
  std::string file(kMagic);
  file.resize(kBodyAt);
  model.AppendToString(&file);
  const uint64_t checksum = Checksum(file);
  std::memcpy(&file[kVersionAt], &kFormatVersion, sizeof(kFormatVersion));
  std::memcpy(&file[kChecksumAt], &checksum, sizeof(checksum));
  return file;
}

absl::StatusOr<v1::Model> ParseModel(std::string_view bytes, const std::string& name) {
  if (!bytes.starts_with(kMagic)) return NotAModel(name);
  absl::Status damaged = BadInput("{} is damaged or cut off; copy it again", name);
  if (bytes.size() < kBodyAt) return damaged;
  uint32_t version = 0;
  uint64_t checksum = 0;
  std::memcpy(&version, &bytes[kVersionAt], sizeof(version));
  std::memcpy(&checksum, &bytes[kChecksumAt], sizeof(checksum));
  if (version > kFormatVersion) {
    return BadInput("{} has model format {}, and this ensig reads up to {}; use a newer ensig",
                    name, version, kFormatVersion);
  }
  v1::Model model;
  if (version == 0 || checksum != Checksum(bytes) ||
      !model.ParseFromArray(bytes.data() + kBodyAt, static_cast<int>(bytes.size() - kBodyAt))) {
    return damaged;
  }
  return model;
}

absl::StatusOr<v1::Model> ReadModel(const Source& source) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(source.path, error);
  if (error) return BadInput("cannot read {}: {}", source.name, error.message());
  if (size > std::numeric_limits<int>::max() || !IsModelFile(source)) return NotAModel(source.name);
  return ParseModel(ReadStart(source, size), source.name);
}

bool IsModelFile(const Source& source) { return ReadStart(source, kMagic.size()) == kMagic; }

}  // namespace ensig
