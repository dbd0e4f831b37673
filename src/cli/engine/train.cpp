#include "train/train.h"

#include <memory>

#include "base/error.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "config/config.h"

namespace tolk::cli {
namespace {

struct TrainArguments {
  std::vector<std::string> words;  // the configuration file, if any, and the overrides
  Settings shorthands;
  std::string out;
  RuntimeOptions runtime;
};

void run_training(const TrainArguments& arguments) {
  std::span<const std::string> words = arguments.words;
  TrainRequest request{.settings = {}, .out = arguments.out, .runtime = arguments.runtime};
  request.automatic =
      words.empty() || (words[0].find('=') != std::string::npos && !fs::exists(words[0]));
  if (!request.automatic) {
    request.settings = read_settings(words[0]);
    words = words.subspan(1);
  }
  for (const std::string& word : words) request.settings.push_back(parse_override(word));
  for (const Setting& setting : arguments.shorthands) request.settings.push_back(setting);
  if (!train(request)) fail("interrupted; the run is saved, and the same command resumes it");
}

}  // namespace

void add_train(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kTrain.name, kTrain.summary);
  const auto arguments = std::make_shared<TrainArguments>();
  Settings& settings = arguments->shorthands;
  command->add_option("CONFIG", arguments->words,
                      "A YAML file, then any key.path=value. With no file, tolk sizes the model to "
                      "the corpus and the time");
  command->add_option("--out", arguments->out, "The run's folder; a run in it is resumed")
      ->required();
  add_shorthand(*command, "--src", "data.train.src", settings);
  add_shorthand(*command, "--tgt", "data.train.tgt", settings);
  add_shorthand(*command, "--time", "training.time", settings);
  add_shorthand(*command, "--encoding", "data.encoding", settings);
  add_runtime_options(*command, arguments->runtime);
  command->footer([] { return "Keys, with their defaults:\n" + options_as_text(); });
  command->get_formatter()->enable_footer_formatting(false);
  command->callback([arguments] { run_training(*arguments); });
}

}  // namespace tolk::cli
