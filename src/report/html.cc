#include "src/report/html.h"

#include "absl/strings/str_replace.h"
#include "ensig/report/finding.h"
#include "ensig/runtime/status.h"
#include "src/report/json.h"
#include "src/report/repetition.h"
#include "src/report/words.h"

// The page that page/page.cmake joins.
asm(".pushsection .rodata\n"
    "ensig_report_page: .incbin \"" ENSIG_PAGE
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char ensig_report_page[];

namespace ensig {
namespace {

std::string Escaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string FindingOf(const v1::Summary& summary) {
  std::string html;
  const auto add = [&](const auto& sentences) {
    for (const std::string& sentence : sentences) html += "\n<p>" + Escaped(sentence) + "</p>";
  };
  if (summary.contrasts_size() == 1) add(summary.contrasts(0).finding());
  add(summary.finding());
  return html;
}

std::string TitleOf(const v1::StudySpec& spec) {
  const std::string command = "ensig " + CommandOf(spec.analysis());
  return spec.inputs_size() == 1 ? command + ": " + spec.inputs(0).name() : command;
}

// Leaves out what no plot uses, and the digits of a curve that none can show.
v1::Summary Thinned(v1::Summary summary) {
  for (v1::ContrastResult& contrast : *summary.mutable_contrasts()) {
    if (!contrast.has_signature()) continue;
    contrast.mutable_signature()->clear_ranking();
    for (v1::Metrics& point : *contrast.mutable_signature()->mutable_curve()) {
      Metrics metrics = FromMessage(point);
      for (double& value : metrics) value = std::round(value * 1e4) / 1e4;
      point = ToMessage(metrics);
    }
  }
  return summary;
}

}  // namespace

absl::StatusOr<std::string> ReportPage(const v1::Summary& summary) {
  ENSIG_ASSIGN_OR_RETURN(const std::string json, JsonOf(Thinned(summary), /*indented=*/false));
  // One pass, so that nothing in a name is taken for a slot.
  return absl::StrReplaceAll(ensig_report_page,
                             {{"{{title}}", Escaped(TitleOf(summary.study()))},
                              {"{{finding}}", FindingOf(summary)},
                              {"{{methods}}", Escaped(MethodsParagraph(summary))},
                              {"{{command}}", Escaped(CommandLineOf(summary.study()))},
                              {"{{summary}}", absl::StrReplaceAll(json, {{"<", "\\u003c"}})}});
}

}  // namespace ensig
