#include "clients/cli/reference.h"

#include <vector>

#include "absl/strings/str_replace.h"
#include "fmt/format.h"

namespace ensig {
namespace {

std::vector<const CLI::App*> ChildrenOf(const CLI::App& app) {
  return app.get_subcommands(nullptr);
}

// Calls `visit` with every command, and the words that lead to it.
template <typename Visit>
void Walk(const CLI::App& app, const std::string& words, const Visit& visit) {
  visit(app, words);
  for (const CLI::App* child : ChildrenOf(app))
    Walk(*child, fmt::format("{} {}", words, child->get_name()), visit);
}

std::string Roff(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}});
}

}  // namespace

std::string ManPage(const CLI::App& root) {
  std::string page = fmt::format(
      ".TH ENSIG 1 \"\" \"ensig {}\"\n.SH NAME\nensig \\- find the short DNA motifs that mark "
      "enhancers\n"
      ".SH SYNOPSIS\n.B ensig\nCOMMAND [OPTIONS]\n.SH DESCRIPTION\n{}\n"
      "The exit status is 0 for success, 2 for bad usage or input, and 1 for anything else.\n.SH "
      "COMMANDS\n",
      ENSIG_VERSION, Roff(root.get_description()));
  Walk(root, "ensig", [&](const CLI::App& app, const std::string& words) {
    if (!ChildrenOf(app).empty()) return;
    page += fmt::format(".SS {}\n{}.\n.PP\n.nf\n{}\n.fi\n", words, Roff(app.get_description()),
                        Roff(app.get_footer()));
    for (const CLI::Option* option : app.get_options()) {
      if (option == app.get_help_ptr()) continue;
      const std::string value = option->get_expected_max() > 0 && !option->get_positional()
                                    ? option->get_type_name()
                                    : "";
      page += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n",
                          Roff(option->get_name(option->get_positional(), true)), Roff(value),
                          Roff(option->get_description()));
    }
  });
  return page;
}

std::string BashCompletion(const CLI::App& root) {
  std::string cases;
  Walk(root, "ensig", [&](const CLI::App& app, const std::string& words) {
    std::vector<std::string> offers;
    for (const CLI::App* child : ChildrenOf(app)) offers.push_back(child->get_name());
    const bool is_leaf = offers.empty();
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames())
        offers.push_back(fmt::format("--{}", name));
    }
    cases += fmt::format("    \"{} \"{}) offers=\"{}\" ;;\n", words, is_leaf ? "*" : "",
                         fmt::join(offers, " "));
    for (const CLI::Option* option : app.get_options()) {
      const std::string choices = option->get_type_name();
      if (choices.find('|') == std::string::npos || std::islower(choices[0]) == 0) continue;
      cases.insert(0, fmt::format("    \"{} \"*\"{} \") offers=\"{}\" ;;\n", words,
                                  option->get_name(), absl::StrReplaceAll(choices, {{"|", " "}})));
    }
  });
  return fmt::format(R"sh(_ensig() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before="ensig ${{COMP_WORDS[*]:1:COMP_CWORD-1}}" offers=
  case "${{before% }} " in
{}  esac
  # Where only flags are on offer, any other word is a file.
  [[ $offers == -* && $word != -* ]] || mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}}
complete -o default -F _ensig ensig
)sh",
                     cases);
}

}  // namespace ensig
