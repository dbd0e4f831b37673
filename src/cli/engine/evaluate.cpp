#include <memory>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/log.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "metrics/summary.h"
#include "text/lines.h"
#include "train/run_folder.h"

namespace tolk::cli {
namespace {

struct EvaluateArguments {
  TranslatorArguments translator;
  std::string source;
  std::string reference;
  std::string output;
  bool json = false;
};

void evaluate(const EvaluateArguments& arguments) {
  const auto files =
      read_aligned({arguments.source, arguments.reference}, arguments.translator.encoding);
  if (files[0].empty()) refuse("{}: there are no lines to translate", arguments.source);
  const Translator translator = arguments.translator.load();
  if (const auto trained_on = read_source_index(arguments.translator.model)) {
    if (const int64_t overlap = trained_on->count_known(files[0]); overlap > 0) {
      log::warn("{} of the {} test sentences are also in the training data", overlap,
                files[0].size());
    }
  }
  std::optional<Output> output;
  if (!arguments.output.empty()) output.emplace(arguments.output);

  std::vector<std::string> hypotheses;
  for (Translation& translation : translator.translate(files[0])) {
    if (output) output->write(translation.text + '\n');
    hypotheses.push_back(std::move(translation.text));
  }
  if (output) output->commit();

  const Summary summary = summarize(hypotheses, files[1], translator.config().tgt_lang);
  if (arguments.json) {
    const nlohmann::ordered_json json{{"bleu", summary.bleu},
                                      {"chrf", summary.chrf},
                                      {"length_ratio", summary.length_ratio},
                                      {"sentences", hypotheses.size()},
                                      {"signature", summary.signature},
                                      {"chrf_signature", summary.chrf_signature}};
    fmt::print("{}\n", json.dump());
  } else {
    fmt::print("BLEU {:.2f}  {}\nchrF {:.2f}  {}\nlength ratio {:.3f}\n", summary.bleu,
               summary.signature, summary.chrf, summary.chrf_signature, summary.length_ratio);
  }
}

}  // namespace

void add_evaluate(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kEvaluate.name, kEvaluate.summary);
  const auto arguments = std::make_shared<EvaluateArguments>();
  command->add_option("--src", arguments->source, "Text to translate")->required();
  command->add_option("--ref", arguments->reference, "Its reference translation")->required();
  command->add_option("-o,--output", arguments->output, "Also write the translations to this file");
  command->add_flag("--json", arguments->json, "Print one JSON object");
  arguments->translator.add_to(*command);
  command->callback([arguments] { evaluate(*arguments); });
}

}  // namespace tolk::cli
