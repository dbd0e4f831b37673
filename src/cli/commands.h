#pragma once

#include <CLI/CLI.hpp>
#include <array>

namespace tolk::cli {

// Each adds one command to `tolk`, with a callback that runs it.
CLI::App& add_data(CLI::App& app);  // returns `data`, for its engine commands
void add_experiment(CLI::App& app);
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
constexpr EngineCommand kRescore{"rescore", "Give a model's log-probability of given translations"};
constexpr EngineCommand kServe{"serve", "Translate over HTTP, with LibreTranslate's API"};
constexpr EngineCommand kImport{"import", "Read a Hugging Face T5 or MarianMT (OPUS-MT) model"};
constexpr EngineCommand kExport{"export", "Write a model for Hugging Face, or in int8"};
constexpr EngineCommand kReport{"report", "Write an HTML page on runs or a sweep"};
constexpr EngineCommand kInspect{"inspect", "Show a sentence's attention on an HTML page"};
constexpr EngineCommand kHeads{"heads", "Measure what each attention head does"};
constexpr EngineCommand kPrune{"prune", "Remove the least important attention heads"};
constexpr EngineCommand kAverage{"average", "Average the weights of models or checkpoints"};
// Under `data`. They take a corpus as training does, whose plan counts the parameters of a model.
constexpr EngineCommand kDataCheck{"check",
                                   "Show what training would keep of a corpus, and what not"};
constexpr EngineCommand kDataClean{"clean", "Write a corpus without its bad pairs, and list those"};

inline constexpr std::array kEngineCommands{kTrain,   kTranslate, kEvaluate, kRescore,
                                            kServe,   kImport,    kExport,   kReport,
                                            kInspect, kHeads,     kPrune,    kAverage};

void add_train(CLI::App& app);
void add_translate(CLI::App& app);
void add_evaluate(CLI::App& app);
void add_rescore(CLI::App& app);
void add_serve(CLI::App& app);
void add_import(CLI::App& app);
void add_export(CLI::App& app);
void add_report(CLI::App& app);
void add_inspect(CLI::App& app);
void add_heads(CLI::App& app);
void add_prune(CLI::App& app);
void add_average(CLI::App& app);
void add_data_check(CLI::App& data);
void add_data_clean(CLI::App& data);

}  // namespace tolk::cli
