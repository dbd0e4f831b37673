#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.h"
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

std::optional<double> perplexity_of(const TextTranslator& model,
                                    const std::vector<std::vector<std::string>>& files) {
  const auto scores = score_pairs(model, files[0], files[1]);
  if (const auto unscored = std::ranges::count(scores, 0, &PairScore::tokens); unscored > 0) {
    log::warn("{} of the {} pairs have a side of more than {} subwords, and so no perplexity",
              unscored, scores.size(), model.ensemble().max_length());
  }
  return perplexity(scores);
}

std::vector<std::string> translate_test_set(const TextTranslator& translator,
                                            const std::vector<std::string>& sources) {
  std::vector<Segment> segments;
  segments.reserve(sources.size());
  for (const std::string& line : sources) segments.push_back({line, std::ssize(segments) + 1});
  std::vector<std::string> hypotheses;
  size_t capped = 0;
  for (SegmentResult& result : translator.translate(segments, {})) {
    capped += result.translations.front().is_capped ? 1 : 0;
    hypotheses.push_back(std::move(result.translations.front().text));
  }
  if (capped > 0)
    warn_of_length_cap(fmt::format("{} of the {} translations", capped, sources.size()),
                       translator);
  return hypotheses;
}

void evaluate(const EvaluateArguments& arguments) {
  check_is_not_stored(arguments.output);
  std::optional<Output> output;
  if (!arguments.output.empty()) {
    output.emplace(arguments.output,
                   std::vector<Path>{arguments.test_set.source, arguments.test_set.reference,
                                     arguments.translator.setup.glossary});
  }
  const auto files = arguments.test_set.read(arguments.translator.setup.encoding);
  const TextTranslator translator = arguments.translator.load_for_test_set();
  RunFiles(arguments.translator.model).warn_of_overlap(files[0]);

  const std::vector<std::string> hypotheses = translate_test_set(translator, files[0]);
  if (output) {
    for (const std::string& line : hypotheses) output->write(line + '\n');
    output->commit();
  }
  const auto perplexity = arguments.perplexity ? perplexity_of(translator, files) : std::nullopt;

  const Summary summary = summarize(hypotheses, files[1], translator.config().tgt_lang);
  if (arguments.json) {
    nlohmann::ordered_json json{{"bleu", summary.bleu},
                                {"chrf", summary.chrf},
                                {"length_ratio", summary.length_ratio},
                                {"sentences", hypotheses.size()},
                                {"signature", summary.signature},
                                {"chrf_signature", summary.chrf_signature}};
    if (arguments.perplexity) json["perplexity"] = perplexity.value_or(NAN);  // null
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
