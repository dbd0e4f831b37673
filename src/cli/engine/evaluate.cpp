#include <memory>
#include <nlohmann/json.hpp>

#include "base/output.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "metrics/summary.h"
#include "store/run_files.h"
#include "translate/pair_scores.h"

namespace tolk::cli {
namespace {

struct EvaluateArguments {
  TranslatorArguments translator;
  TestSetArguments test_set;
  std::string output;
  bool json = false;
  bool perplexity = false;
};

void evaluate(const EvaluateArguments& arguments) {
  std::optional<Output> output;
  if (!arguments.output.empty()) {
    output.emplace(arguments.output, std::vector<Path>{arguments.test_set.source, arguments.test_set.reference, arguments.translator.setup.glossary});
  }
  const auto files = arguments.test_set.read(arguments.translator.setup.encoding);
  const TextTranslator translator = arguments.translator.load_for_test_set();
  RunFiles(arguments.translator.model).warn_of_overlap(files[0]);

  const std::vector<std::string> hypotheses = translator.translate(files[0]);
  if (output) {
    for (const std::string& line : hypotheses) output->write(line + '\n');
    output->commit();
  }
  std::optional<double> perplexity;
  if (arguments.perplexity) {
    perplexity = std::exp(cross_entropy(
        score_pairs(translator.ensemble(), translator.tokenizers(), files[0], files[1])));
  }

  const Summary summary = summarize(hypotheses, files[1], translator.config().tgt_lang);
  if (arguments.json) {
    nlohmann::ordered_json json{{"bleu", summary.bleu},
                                {"chrf", summary.chrf},
                                {"length_ratio", summary.length_ratio},
                                {"sentences", hypotheses.size()},
                                {"signature", summary.signature},
                                {"chrf_signature", summary.chrf_signature}};
    if (perplexity) json["perplexity"] = *perplexity;
    fmt::print("{}\n", json.dump());
  } else {
    fmt::print("BLEU {:.2f}  {}\nchrF {:.2f}  {}\nlength ratio {:.3f}\n", summary.bleu,
               summary.signature, summary.chrf, summary.chrf_signature, summary.length_ratio);
    if (perplexity) fmt::print("perplexity {:.3f}\n", *perplexity);
  }
}

}  // namespace

void add_evaluate(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kEvaluate.name, kEvaluate.summary);
  const auto arguments = std::make_shared<EvaluateArguments>();
  arguments->test_set.add_to(*command);
  command->add_option("-o,--output", arguments->output, "Also write the translations to this file");
  command->add_flag("--json", arguments->json, "Print one JSON object");
  command->add_flag("--perplexity", arguments->perplexity,
                    "Also give the references' perplexity, for each subword");
  arguments->translator.add_all(*command);
  command->callback([arguments] { evaluate(*arguments); });
}

}  // namespace tolk::cli
