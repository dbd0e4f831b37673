#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "base/runtime_options.h"

namespace tolk::cli {

// Parses the arguments and runs the chosen command, which `add_commands` registers as a callback.
// Turns what it throws into a short message, and returns the exit status.
int run_program(int argc, char** argv, const std::function<void(CLI::App&)>& add_commands);

void add_threads_option(CLI::App& command, int& threads);
void add_runtime_options(CLI::App& command, RuntimeOptions& runtime);
void add_encoding_option(CLI::App& command, std::string& encoding);

}  // namespace tolk::cli
