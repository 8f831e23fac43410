#include "ensig/study/request_files.h"

#include <google/protobuf/util/message_differencer.h>

#include <filesystem>
#include <fstream>
#include <vector>

#include "ensig/runtime/status.h"

namespace ensig {

namespace {

int64_t TextBytes(const v1::File& file) {
  constexpr int kGzipMark = 0x1f;
  std::error_code error;
  const auto bytes = static_cast<int64_t>(std::filesystem::file_size(file.path(), error));
  if (error) return 0;
  return std::ifstream(file.path()).peek() == kGzipMark ? 4 * bytes : bytes;
}

}  // namespace

bool IsSameStudy(const v1::StudySpec& a, const v1::StudySpec& b) {
  google::protobuf::util::MessageDifferencer differencer;
  for (const char* name : {"name", "path", "study", "offered", "max_text_bytes"}) {
    differencer.IgnoreField(v1::File::descriptor()->FindFieldByName(name));
  }
  for (const char* name : {"save_splits", "shard", "shards"}) {
    differencer.IgnoreField(v1::StudySpec::descriptor()->FindFieldByName(name));
  }
  return differencer.Compare(a, b);
}

int64_t GenomeReadingBytes(const v1::File& genome) { return TextBytes(genome) / 2; }

int64_t ReadingBytes(v1::StudySpec spec) {
  constexpr int64_t kLeast = 8 << 20;
  int64_t bytes = kLeast;
  ForEachFile(spec, [&](const v1::File& file) {
    // An interval's line of some 30 bytes becomes a record and its control.
    bytes += &file == &spec.genome() ? GenomeReadingBytes(file)
                                     : TextBytes(file) * (spec.has_genome() ? 20 : 3);
    return absl::OkStatus();
  }).IgnoreError();
  return bytes;
}

absl::Status ForEachFile(google::protobuf::Message& request,
                         absl::FunctionRef<absl::Status(v1::File&)> visit) {
  if (auto* file = dynamic_cast<v1::File*>(&request)) return visit(*file);
  const google::protobuf::Reflection& reflection = *request.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(request, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    for (int i = 0; i < (field->is_repeated() ? reflection.FieldSize(request, field) : 1); ++i) {
      const absl::Status status =
          ForEachFile(field->is_repeated() ? *reflection.MutableRepeatedMessage(&request, field, i)
                                           : *reflection.MutableMessage(&request, field),
                      visit);
      if (status.ok()) continue;
      return InField(field->is_repeated() ? fmt::format("{}[{}]", field->name(), i) : field->name(),
                     status);
    }
  }
  return absl::OkStatus();
}

v1::StudySpec WithoutPaths(v1::StudySpec spec) {
  ForEachFile(spec, [](v1::File& file) {
    file.clear_path();
    file.clear_max_text_bytes();
    return absl::OkStatus();
  }).IgnoreError();
  return spec;
}

}  // namespace ensig
