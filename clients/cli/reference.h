#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace ensig {

// Made from the commands and their flags, so that neither can fall behind.
std::string ManPage(const CLI::App& root);
std::string BashCompletion(const CLI::App& root);

}  // namespace ensig
