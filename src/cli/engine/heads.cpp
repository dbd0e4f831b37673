#include "heads/heads.h"

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/engine/arguments.h"

namespace tolk::cli {
namespace {

struct HeadsArguments {
  TranslatorArguments translator;
  TestSetArguments test_set;
  bool skips_bleu = false;
  bool json = false;
};

void heads(const HeadsArguments& arguments) {
  const auto text = arguments.test_set.read(arguments.translator.setup.encoding);
  const Study study(arguments.translator.load_for_test_set(), arguments.translator.model, text);
  const std::vector<HeadMeasures> measures = measure_heads(study, !arguments.skips_bleu);
  fmt::print("{}",
             arguments.json ? to_json_list(measures).dump() + '\n' : to_table(measures).markdown());
}

}  // namespace

void add_heads(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kHeads.name, kHeads.summary);
  const auto arguments = std::make_shared<HeadsArguments>();
  arguments->translator.add_model(*command);
  arguments->translator.add_search(*command);
  arguments->test_set.add_to(*command);
  command->add_flag("--no-bleu", arguments->skips_bleu,
                    "Do not translate the text again for each head");
  command->add_flag("--json", arguments->json, "Print a JSON list");
  command->callback([arguments] { heads(*arguments); });
}

}  // namespace tolk::cli
