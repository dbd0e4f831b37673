#include <memory>

#include "base/error.h"
#include "base/files.h"
#include "base/plural.h"
#include "cli/commands.h"
#include "cli/program.h"
#include "config/presets.h"
#include "sweeps/results.h"
#include "sweeps/resume.h"
#include "sweeps/runner.h"

namespace tolk::cli {
namespace {

struct ExperimentArguments {
  std::string sweep;
  std::vector<std::string> overrides;
  std::string out;
  RuntimeOptions runtime;
  int jobs = 1;
};

void experiment(const ExperimentArguments& arguments) {
  Settings overrides;
  for (const std::string& text : arguments.overrides) overrides.push_back(parse_override(text));
  const Path folder = fs::absolute(arguments.out);
  const Sweep sweep = read_sweep_for(folder, find_config(arguments.sweep), overrides);
  const Results results(run_sweep(sweep, folder, arguments.runtime, arguments.jobs));
  // A repeat with a wrong argument must not blank the table.
  const auto has_run = [](const System& one) { return !one.trials.empty(); };
  if (std::ranges::any_of(results.comparison().systems, has_run) ||
      !fs::exists(results_file(folder)))
    results.write(folder);
  fmt::print("{}", results.markdown());
  const auto failed = std::ranges::count_if(results.comparison().systems,
                                            [](const auto& one) { return !one.error.empty(); });
  if (failed > 0)
    fail("{} of the {} failed; the table says why", failed,
         counted(sweep.variants.size(), "variant"));
}

}  // namespace

void add_experiment(CLI::App& app) {
  CLI::App* command =
      app.add_subcommand("experiment", "Train variants of a configuration, and compare them");
  const auto arguments = std::make_shared<ExperimentArguments>();
  command->add_option("SWEEP", arguments->sweep, "A YAML file, or the name of a shipped sweep")
      ->required();
  command->add_option("OVERRIDES", arguments->overrides, "key.path=value, for the base");
  command
      ->add_option("--out", arguments->out,
                   "The folder for the runs and the table; a sweep in it is resumed")
      ->required();
  command->add_option("--jobs", arguments->jobs, "Runs at a time, which share the cores")
      ->check(CLI::Range(1, 256));
  add_runtime_options(*command, arguments->runtime);
  command->callback([arguments] { experiment(*arguments); });
}

}  // namespace tolk::cli
