#include "src/report/json.h"

#include <google/protobuf/util/json_util.h>

#include <nlohmann/json.hpp>

#include "src/report/words.h"

namespace ensig {

absl::StatusOr<std::string> JsonOf(const v1::Summary& summary, bool indented) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = indented;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  if (google::protobuf::util::MessageToJsonString(summary, &json, options).ok()) return json;
  return absl::InternalError("cannot write the summary as JSON");
}

std::string MultiQcContent(const v1::Summary& summary, std::span<const std::string> stems) {
  using Json = nlohmann::ordered_json;
  Json rows = Json::object();
  for (int index = 0; index < summary.contrasts_size(); ++index) {
    const v1::ContrastResult& contrast = summary.contrasts(index);
    const Json counts = {{"positives", contrast.positives()}, {"controls", contrast.controls()}};
    if (contrast.performances().empty()) rows[stems[index]] = counts;
    const v1::Performance* baseline = BestBaseline(contrast);
    for (const v1::Performance& method : contrast.performances()) {
      if (method.baseline()) continue;
      std::string name = stems[index];
      if (!contrast.comparisons().empty() || summary.has_consensus())
        name.append(" ").append(SafeStem(EntryName(method)));
      Json& row = rows[name + (method.independent() ? " independent" : "")] = counts;
      row.update({{"features", method.size()},
                  {"AUROC", method.mean().auroc()},
                  {"AUPRC", method.mean().auprc()},
                  {"MCC", method.mean().mcc()}});
      if (baseline != nullptr && !method.independent())
        row["baseline_AUROC"] = baseline->mean().auroc();
      if (contrast.has_signature()) row["signature"] = contrast.signature().found() ? "yes" : "no";
    }
  }
  if (rows.empty()) {
    const v1::StudySpec& spec = summary.study();
    Json& row = rows[spec.inputs_size() == 1 ? SafeStem(spec.inputs(0).name())
                                             : CommandOf(spec.analysis())];
    row["records"] = summary.cost().records();
    if (summary.has_enrichment()) row["enriched_families"] = summary.enrichment().families_size();
  }
  Json headers = Json::object();
  for (const Json& row : rows) {
    for (const auto& [name, value] : row.items()) {
      headers[name] = {{"title", name}, {"format", value.is_number_float() ? "{:.3f}" : "{:,.0f}"}};
    }
  }
  return Json{{"id", "ensig"},
              {"section_name", "ensig"},
              {"description",
               "How well short DNA motifs tell enhancers from controls, on held-out records."},
              {"plot_type", "table"},
              {"pconfig", {{"id", "ensig_table"}, {"title", "ensig"}, {"col1_header", "Contrast"}}},
              {"headers", headers},
              {"data", rows}}
             .dump(1) +
         "\n";
}

}  // namespace ensig
