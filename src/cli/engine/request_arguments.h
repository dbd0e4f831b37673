#pragma once

#include <CLI/CLI.hpp>

#include "text/languages.h"
#include "train/plan/plan.h"

namespace tolk::cli {

// "en,de", or "en-de" as sacreBLEU has it.
Languages parse_languages(const std::string& pair);

// A flag that is short for `key=value`, and is checked and explained by that option.
CLI::Option* add_shorthand(CLI::App& command, const std::string& flag, const std::string& key,
                           Settings& settings);

// The configuration and the corpus, as `train` and the `data` commands take them.
struct RequestArguments {
  std::vector<std::string> words;  // the configuration file, if any, and the overrides
  std::vector<std::string> corpora;
  std::string languages;
  Settings of_each_corpus;  // with keys such as "columns"
  Settings shorthands;

  void add_corpus_to(CLI::App& command);
  // The same, and the models that a run starts from.
  void add_to(CLI::App& command);
  Request request() const;
};

}  // namespace tolk::cli
