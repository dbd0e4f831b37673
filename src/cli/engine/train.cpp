#include "train/train.h"

#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/engine/request_arguments.h"
#include "cli/program.h"
#include "config/config.h"
#include "config/reference.h"

namespace tolk::cli {
namespace {

struct TrainArguments {
  RequestArguments request;
  std::string out;
  RuntimeOptions runtime;
};

}  // namespace

void add_train(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kTrain.name, kTrain.summary);
  const auto arguments = std::make_shared<TrainArguments>();
  command->add_option("--out", arguments->out, "The run's folder; a run in it is resumed")
      ->required();
  arguments->request.add_to(*command);
  add_shorthand(*command, "--time", "training.time", arguments->request.shorthands);
  add_runtime_options(*command, arguments->runtime);
  const auto show_keys = [] {
    fmt::print("Keys, with their defaults:\n{}", options_as_text());
    throw CLI::Success();
  };
  command->add_flag_callback("--help-keys", show_keys, "List every key.path, with its default")
      ->trigger_on_parse();
  command->footer(R"(Examples:
  tolk train --src corpus.en --tgt corpus.de --out run --time 30m
  tolk train --corpus memory.tmx --langs en,de --init run --out adapted
  tolk train quickstart --out quick training.seed=2)");
  command->get_formatter()->enable_footer_formatting(false);
  command->callback([arguments] {
    if (!train(arguments->request.request(), arguments->out, arguments->runtime)) {
      fail("interrupted; the run is saved, and the same command resumes it");
    }
  });
}

}  // namespace tolk::cli
