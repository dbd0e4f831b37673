#pragma once

#include <CLI/CLI.hpp>

#include "decode/translator.h"

// Arguments that several commands share.
namespace tolk::cli {

void add_runtime_options(CLI::App& command, RuntimeOptions& runtime);

struct TranslatorArguments {
  std::string model;
  std::vector<std::string> overrides;
  Settings shorthands;
  RuntimeOptions runtime;
  std::string encoding;

  void add_to(CLI::App& command);
  Translator load() const;
};

}  // namespace tolk::cli
