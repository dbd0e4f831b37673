#pragma once

#include <CLI/CLI.hpp>

// Each function adds one command, with a callback that runs it.
namespace tolk::cli {

void add_data(CLI::App& app);
void add_score(CLI::App& app);
void add_tokenize(CLI::App& app);

}  // namespace tolk::cli
