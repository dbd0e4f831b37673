#pragma once

#include <CLI/CLI.hpp>

#include "translate/load.h"

// Arguments that several commands share.
namespace tolk::cli {

struct TranslatorArguments {
  std::string model;
  std::vector<std::string> overrides;
  std::vector<std::string> others;  // of an ensemble
  TranslatorSetup setup;

  // The model, its device and precision; the search; --int8 and --ensemble; those and a glossary.
  void add_model(CLI::App& command);
  void add_search(CLI::App& command);
  void add_engine(CLI::App& command);
  void add_all(CLI::App& command);

  TextTranslator load() const;
  // Taking each line as one segment, as scores need.
  TextTranslator load_for_test_set() const;
};

struct TestSetArguments {
  std::string source;
  std::string reference;

  void add_to(CLI::App& command);
  void add_optional_to(CLI::App& command, const std::string& purpose);
  // The sources and the references. Refuses empty files.
  std::vector<std::vector<std::string>> read(const std::string& encoding) const;
};

std::vector<std::string> translate_test_set(const TextTranslator& translator,
                                            const std::vector<std::string>& sources, bool markup);

// `which` translations have reached it.
void warn_of_length_cap(const std::string& which, const TextTranslator& translator);

CLI::Option* add_port_option(CLI::App& command, int& port);

}  // namespace tolk::cli
