#include "ensig/study/request_files.h"

#include <vector>

#include "ensig/runtime/status.h"

namespace ensig {

absl::Status ForEachFile(google::protobuf::Message& request,
                         absl::FunctionRef<absl::Status(v1::File&)> visit) {
  if (auto* file = dynamic_cast<v1::File*>(&request)) return visit(*file);
  const google::protobuf::Reflection& reflection = *request.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(request, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    for (int i = 0; i < (field->is_repeated() ? reflection.FieldSize(request, field) : 1); ++i) {
      ENSIG_RETURN_IF_ERROR(ForEachFile(field->is_repeated()
                                            ? *reflection.MutableRepeatedMessage(&request, field, i)
                                            : *reflection.MutableMessage(&request, field),
                                        visit));
    }
  }
  return absl::OkStatus();
}

v1::StudySpec WithoutPaths(v1::StudySpec spec) {
  ForEachFile(spec, [](v1::File& file) {
    file.clear_path();
    return absl::OkStatus();
  }).IgnoreError();
  return spec;
}

}  // namespace ensig
