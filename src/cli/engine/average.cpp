#include "train/average.h"

#include <memory>

#include "base/log.h"
#include "base/new_folder.h"
#include "base/plural.h"
#include "cli/commands.h"

namespace tolk::cli {
namespace {

struct AverageArguments {
  std::vector<std::string> inputs;
  std::string out;
};

}  // namespace

void add_average(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kAverage.name, kAverage.summary);
  const auto arguments = std::make_shared<AverageArguments>();
  command
      ->add_option("MODEL_OR_CHECKPOINT", arguments->inputs,
                   "Model or run folders, or the files in a run's folder of checkpoints")
      ->required();
  command->add_option("--out", arguments->out, "A new folder for the model")->required();
  command->callback([arguments] {
    NewFolder out(arguments->out);
    average_models({arguments->inputs.begin(), arguments->inputs.end()}, out.partial());
    out.commit();
    log::info("Wrote {}, the mean of {}", arguments->out,
              counted(arguments->inputs.size(), "model"));
  });
}

}  // namespace tolk::cli
