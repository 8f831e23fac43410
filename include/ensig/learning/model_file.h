#pragma once

#include <string>
#include <string_view>

#include "ensig/text/line_reader.h"
#include "ensig/v1/model.pb.h"

// A model file is the 8 bytes "ENSIGMDL", a format version (4 bytes), the XXH3-64 checksum of the
// rest (8 bytes), and a v1::Model. Numbers are little-endian.
namespace ensig {

std::string SerializeModel(const v1::Model& model);

// Refuses other files, damaged ones, and newer formats.
absl::StatusOr<v1::Model> ParseModel(std::string_view bytes, const std::string& name);
absl::StatusOr<v1::Model> ReadModel(const Source& source);

bool IsModelFile(const Source& source);

}  // namespace ensig
