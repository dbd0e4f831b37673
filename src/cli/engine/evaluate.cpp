#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "metrics/accuracy.h"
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
  bool markup = false;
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

// What is kept of the sources, and what copying them would score.
void add_fidelity(const metrics::Accuracies& accuracies, const Summary& copied,
                  nlohmann::ordered_json& json, std::string& text) {
  for (const auto& [key, name, accuracy] :
       {std::tuple("tag_accuracy", "lines with all their tags", accuracies.tags),
        std::tuple("placeholder_accuracy", "placeholders", accuracies.placeholders),
        std::tuple("number_accuracy", "numbers", accuracies.numbers),
        std::tuple("term_accuracy", "terms", accuracies.terms)}) {
    json[key] = accuracy.percent().value_or(NAN);  // null
    if (const auto percent = accuracy.percent())
      text += fmt::format("{} {:.1f}% ({} of {})\n", name, *percent, accuracy.right, accuracy.all);
  }
  json.update({{"tag_chrf", accuracies.tag_chrf.value_or(NAN)},
               {"copy_bleu", copied.bleu},
               {"copy_chrf", copied.chrf}});
  if (accuracies.tag_chrf)
    text += fmt::format("chrF inside the tags {:.2f}\n", *accuracies.tag_chrf);
  text += fmt::format("a copy of the source has BLEU {:.2f} and chrF {:.2f}\n", copied.bleu,
                      copied.chrf);
}

void evaluate(const EvaluateArguments& arguments) {
  check_is_not_stored(arguments.output);
  std::optional<Output> output;
  if (!arguments.output.empty()) {
    output.emplace(arguments.output,
                   std::vector<Path>{arguments.test_set.source, arguments.test_set.reference,
                                     arguments.translator.setup.glossary});
  }
  auto files = arguments.test_set.read(arguments.translator.setup.encoding);
  const TextTranslator translator = arguments.translator.load_for_test_set();
  files[1] = translator.as_targets(files[1], files[0]);
  RunFiles(arguments.translator.model).warn_of_overlap(files[0]);

  if (!arguments.markup && metrics::is_full_of_markup(files[1]))
    log::warn("{}", metrics::kMarkupWarning);

  const std::vector<std::string> hypotheses =
      translate_test_set(translator, files[0], arguments.markup);
  if (output) {
    for (const std::string& line : hypotheses) output->write(line + '\n');
    output->commit();
  }
  const auto plain = [&](const metrics::Lines& lines) {
    return arguments.markup ? metrics::without_markup(lines) : lines;
  };
  const std::vector texts{plain(files[0]), plain(files[1])};
  const std::string& language = translator.config().tgt_lang;
  const Summary summary = summarize(plain(hypotheses), texts[1], language);
  nlohmann::ordered_json json{{"bleu", summary.bleu},
                              {"chrf", summary.chrf},
                              {"length_ratio", summary.length_ratio},
                              {"sentences", hypotheses.size()},
                              {"signature", summary.signature},
                              {"chrf_signature", summary.chrf_signature}};
  std::string text =
      fmt::format("BLEU {:.2f}  {}\nchrF {:.2f}  {}\nlength ratio {:.3f}\n", summary.bleu,
                  summary.signature, summary.chrf, summary.chrf_signature, summary.length_ratio);
  if (arguments.perplexity) {
    const auto perplexity = perplexity_of(translator, texts);
    json["perplexity"] = perplexity.value_or(NAN);  // null
    if (perplexity) text += fmt::format("perplexity {:.3f}\n", *perplexity);
  }
  if (arguments.markup || translator.glossary() != nullptr) {
    add_fidelity(metrics::measure_accuracies(files[0], hypotheses, files[1], translator.glossary()),
                 summarize(texts[0], texts[1], language), json, text);
  }
  fmt::print("{}", arguments.json ? json.dump() + '\n' : text);
}

}  // namespace

void add_evaluate(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kEvaluate.name, kEvaluate.summary);
  const auto arguments = std::make_shared<EvaluateArguments>();
  arguments->test_set.add_to(*command);
  command->add_option("-o,--output", arguments->output, "Also write the translations to this file");
  command->add_flag("--json", arguments->json, "Print one JSON object");
  command->add_flag("--markup", arguments->markup,
                    "The lines are XML or HTML: score their text, and how well tags, placeholders, "
                    "numbers and terms are kept");
  command->add_flag("--perplexity", arguments->perplexity,
                    "Also give the references' perplexity, for each subword");
  arguments->translator.add_all(*command);
  command->callback([arguments] { evaluate(*arguments); });
}

}  // namespace tolk::cli
