#pragma once

#include <CLI/CLI.hpp>
#include <array>

namespace tolk::cli {

// Each adds one command to `tolk`, with a callback that runs it.
void add_data(CLI::App& app);
void add_info(CLI::App& app);
void add_score(CLI::App& app);
void add_tokenize(CLI::App& app);

// These need LibTorch, which takes long to load, so `tolk` hands them to `tolk-engine`.
struct EngineCommand {
  const char* name;
  const char* summary;
};

constexpr EngineCommand kTrain{"train", "Train a model on a parallel corpus, or resume a run"};
constexpr EngineCommand kTranslate{"translate", "Translate a file, a pipe or what is typed"};
constexpr EngineCommand kEvaluate{"evaluate", "Translate a test set and score the result"};

constexpr std::array kEngineCommands{kTrain, kTranslate, kEvaluate};

void add_train(CLI::App& app);
void add_translate(CLI::App& app);
void add_evaluate(CLI::App& app);

}  // namespace tolk::cli
