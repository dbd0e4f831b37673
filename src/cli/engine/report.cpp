#include "sweeps/report.h"

#include <memory>

#include "base/error.h"
#include "base/log.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "cli/program.h"
#include "corpus/locate.h"
#include "metrics/accuracy.h"
#include "store/model_folder.h"
#include "store/run_files.h"
#include "sweeps/results.h"
#include "sweeps/test_set.h"
#include "text/trees.h"
#include "translate/pair_scores.h"

namespace tolk::cli {
namespace {

struct ReportArguments {
  std::vector<std::string> runs;
  std::string output;
  TestSetArguments test_set;
  TranslatorArguments translator;
  bool markup = false;

  bool has_markup(const TestSet& test) const {
    return markup || metrics::is_full_of_markup(test.references);
  }
};

TestSet choose_test_set(const ReportArguments& arguments) {
  const Path first = arguments.runs.front();
  const ModelConfig model = open_model_folder(first).config;
  if (!arguments.test_set.source.empty()) {
    auto files = arguments.test_set.read(arguments.translator.setup.encoding);
    if (model.decoding.grammar == OutputGrammar::tree)
      files[1] = with_words_as_leaves(files[1], files[0]);
    return {files[0], files[1], model.tgt_lang, {}, arguments.test_set.source};
  }
  if (!RunFiles(first).has_trained())
    refuse("{}: not a run's folder; name one, or give --src and --ref", first);
  TestSet test;
  try {
    const Config config = RunFiles(first).stored_config();
    test = validation_set(locate_data(config.data), config.training.seed);
  } catch (const InputError& error) {
    log::warn("{}", error.what());
  }
  if (test.sources.empty())
    log::warn("without the run's validation set, or --src and --ref, the page has curves alone");
  return test;
}

Comparison compare_runs(const ReportArguments& arguments, std::optional<Glossary>& glossary) {
  Comparison comparison{choose_test_set(arguments), {}};
  const TestSet& test = comparison.test;
  const bool markup = arguments.has_markup(test);
  for (const std::string& run : arguments.runs) {
    TranslatorArguments of_run = arguments.translator;
    of_run.model = run;
    const TextTranslator model = of_run.load_for_test_set();
    RunFiles(run).warn_of_overlap(test.sources);
    if (model.glossary() != nullptr) glossary = *model.glossary();
    const auto scores = markup ? score_pairs(model, metrics::without_markup(test.sources),
                                             metrics::without_markup(test.references))
                               : score_pairs(model, test.sources, test.references);
    comparison.systems.push_back({run,
                                  {{run, translate_test_set(model, test.sources, markup),
                                    perplexity(scores).value_or(INFINITY)}}});
  }
  return comparison;
}

void report(const ReportArguments& arguments) {
  check_is_not_stored(arguments.output);
  Output output(arguments.output, {arguments.test_set.source, arguments.test_set.reference,
                                   arguments.translator.setup.glossary});
  const std::optional<Comparison> sweep = Results::read(arguments.runs.front());
  if (sweep && (arguments.runs.size() > 1 || !arguments.test_set.source.empty() ||
                !arguments.translator.setup.glossary.empty())) {
    refuse("{}: a sweep is reported alone, on its own test set", arguments.runs.front());
  }
  std::optional<Glossary> glossary;
  const Comparison comparison = sweep ? *sweep : compare_runs(arguments, glossary);
  output.write(report_page(comparison, arguments.has_markup(comparison.test),
                           glossary ? &*glossary : nullptr));
  output.commit();
}

}  // namespace

void add_report(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kReport.name, kReport.summary);
  const auto arguments = std::make_shared<ReportArguments>();
  command
      ->add_option("RUN", arguments->runs,
                   "Run folders, of which the first is the base, or a sweep's folder")
      ->required();
  command->add_option("-o,--output", arguments->output, "The HTML file")->required();
  arguments->test_set.add_optional_to(
      *command, "Score runs on this text, not on the first one's validation set");
  command->add_flag("--markup", arguments->markup,
                    "The lines are XML or HTML, as is taken for granted if many have tags");
  command->add_option("--glossary", arguments->translator.setup.glossary,
                      "Translate with these terms, and count those that appear");
  add_encoding_option(*command, arguments->translator.setup.encoding);
  add_runtime_options(*command, arguments->translator.setup.runtime);
  command->callback([arguments] { report(*arguments); });
}

}  // namespace tolk::cli
