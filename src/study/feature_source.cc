#include "ensig/study/feature_source.h"

#include <filesystem>

#include "ensig/features/feature_set.h"
#include "ensig/genome/selection.h"
#include "ensig/learning/model_file.h"

namespace ensig {

std::string DefaultFeatures(v1::Protocol protocol) {
  return protocol == v1::PROTOCOL_PUBLISHED ? "tels346" : "kmers:1-4";
}

absl::StatusOr<LoadedFeatures> LoadFeatures(const v1::Features& features) {
  const Source source = SourceOf(features.file());
  if (features.has_file() && IsModelFile(source)) {
    ENSIG_ASSIGN_OR_RETURN(const v1::Model model, ReadModel(source));
    if (!CheckFeatures(model.features()).ok() || model.has_gapped()) {
      return BadInput("{} has no motifs to reuse", source.name);
    }
    LoadedFeatures loaded{model.features(), {model.chosen_on().begin(), model.chosen_on().end()}};
    loaded.set.set_name(std::filesystem::path(source.name).filename());
    return loaded;
  }
  ENSIG_ASSIGN_OR_RETURN(v1::FeatureSet set, features.has_file() ? ReadMotifFeatures(source)
                                                                 : NamedFeatures(features.name()));
  return LoadedFeatures{.set = std::move(set)};
}

}  // namespace ensig
