#include "heads/prune.h"

#include <memory>

#include "base/error.h"
#include "base/new_folder.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "metrics/summary.h"
#include "store/shortlist_file.h"
#include "store/stored_model.h"
#include "train/plan/fine_tuning.h"
#include "train/train.h"

namespace tolk::cli {
namespace {

struct PruneArguments {
  TranslatorArguments translator;
  TestSetArguments test_set;
  PruningGoal goal;
  int fine_tuning_steps = 0;
  std::string out;
};

// Replaces the model in `folder` with what training makes of it.
void fine_tune(const Path& folder, Settings settings, const RuntimeOptions& runtime) {
  const Path run = folder / "fine-tuning";
  settings.push_back(from_command_line("training.init", folder));
  if (!train(Request(settings), run, runtime)) fail("interrupted; nothing was written");
  fs::rename(open_model_folder(run).weights_file(), open_model_folder(folder).weights_file());
  fs::remove_all(run);
}

void prune(const PruneArguments& arguments) {
  if (!arguments.goal.share && !arguments.goal.max_loss) refuse("give --share, --max-loss or both");
  const TranslatorArguments& given = arguments.translator;
  const ModelFolder original = open_model_folder(given.model);
  const auto text = arguments.test_set.read(given.setup.encoding);
  const Settings further = arguments.fine_tuning_steps > 0
                               ? further_training(given.model, arguments.fine_tuning_steps)
                               : Settings();
  NewFolder out(arguments.out);

  const Study study(given.load_for_test_set(), given.model, text);
  const auto [options, weights] = remove_heads(study.model, choose_heads(study, arguments.goal));
  ModelFolder pruned{out.partial(), original.config, original.tokenizers};
  pruned.config.model = options;
  save_model(pruned, weights, stored_int8_bits(original));
  copy_shortlist(original, pruned);
  if (!further.empty()) fine_tune(out.partial(), further, given.setup.runtime);
  out.commit();

  TranslatorArguments result = given;
  result.model = pruned.path = arguments.out;
  fmt::print("heads {} -> {}\nparameters {} -> {}\nBLEU {:.2f} -> {:.2f}\n",
             all_heads(original.config.model).size(), all_heads(options).size(),
             original.count_parameters(), pruned.count_parameters(), study.bleu({}),
             summarize(result.load_for_test_set().translate(text[0]), study.references,
                       study.translator.config().tgt_lang)
                 .bleu);
}

}  // namespace

void add_prune(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kPrune.name, kPrune.summary);
  const auto arguments = std::make_shared<PruneArguments>();
  arguments->translator.add_model(*command);
  arguments->translator.add_search(*command);
  arguments->test_set.add_to(*command);
  command->add_option("--share", arguments->goal.share, "Share of the heads to remove, such as 0.3")
      ->check(CLI::Range(0.0, 1.0));
  command
      ->add_option("--max-loss", arguments->goal.max_loss,
                   "Stop before more BLEU than this is lost")
      ->check(CLI::Range(0.0, 100.0));
  command
      ->add_option("--fine-tune", arguments->fine_tuning_steps,
                   "Then train for this many steps on the run's own corpus")
      ->check(CLI::PositiveNumber);
  command->add_option("--out", arguments->out, "A new folder for the model")->required();
  command->callback([arguments] { prune(*arguments); });
}

}  // namespace tolk::cli
