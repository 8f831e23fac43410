#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ensig/text/table_writer.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// Declares flags under one heading of the help.
class Section {
 public:
  Section(CLI::App& app, std::string heading) : app_(app), heading_(std::move(heading)) {}

  template <typename T>
  CLI::Option* Value(const std::string& name, const std::string& placeholder,
                     const std::string& help, const std::function<void(const T&)>& set) {
    return app_.add_option_function<T>(name, set, help)->type_name(placeholder)->group(heading_);
  }

  template <typename T>
  CLI::Option* Into(const std::string& name, const std::string& placeholder,
                    const std::string& help, T& target) {
    return Value<T>(name, placeholder, help, [&target](const T& value) { target = value; });
  }

  // May be given many times.
  void Each(const std::string& name, const std::string& placeholder, const std::string& help,
            const std::function<void(const std::string&)>& add) {
    List(name, placeholder, help, add)->allow_extra_args(false);
  }

  // Takes several words at once, too.
  CLI::Option* List(const std::string& name, const std::string& placeholder,
                    const std::string& help, const std::function<void(const std::string&)>& add) {
    return Value<std::vector<std::string>>(
        name, placeholder, help, [add](const auto& values) { std::ranges::for_each(values, add); });
  }

  template <typename Enum>
  CLI::Option* Choice(const std::string& name, const std::map<std::string, Enum>& choices,
                      const std::string& help, const std::function<void(Enum)>& set) {
    std::string words;
    for (const auto& [word, value] : choices) words += (words.empty() ? "" : "|") + word;
    return Value<std::string>(name, words, help,
                              [name, words, choices, set](const std::string& word) {
                                if (!choices.contains(word)) {
                                  throw CLI::ValidationError(name + " takes " + words);
                                }
                                set(choices.at(word));
                              });
  }

  CLI::Option* Flag(const std::string& name, const std::string& help,
                    const std::function<void()>& set) {
    return app_.add_flag_callback(name, set, help)->group(heading_);
  }

 private:
  CLI::App& app_;
  std::string heading_;
};

inline v1::File FileAt(const std::string& path) {
  v1::File file;
  file.set_name(path == "-" ? "stdin" : PlainText(path));
  file.set_path(path);
  if (path.empty()) throw CLI::ValidationError("a file's name is empty");
  return file;
}

}  // namespace ensig
