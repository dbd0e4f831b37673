#include <memory>

#include "base/machine.h"
#include "base/plural.h"
#include "cli/commands.h"
#include "cli/engine/request_arguments.h"
#include "cli/program.h"
#include "corpus/clean/clean.h"
#include "corpus/locate.h"

namespace tolk::cli {
namespace {

struct CleanArguments {
  RequestArguments request;
  std::string prefix;
  int threads = usable_cores();
};

void clean_corpus(const CleanArguments& arguments) {
  const DataOptions data = locate_data(arguments.request.request().config().data);
  const auto [kept, drops, files] = clean::clean_corpus(data, arguments.prefix, arguments.threads);
  fmt::print("Kept {} of {}, in {} and {}\nDropped {}, listed in {}\n", kept,
             counted(kept + drops.total(), "pair"), files[0].string(), files[1].string(),
             drops.total(), files[2].string());
  for (const auto& [name, reason] : drops.reasons) fmt::print("{:>9} {}\n", reason.count, name);
}

}  // namespace

void add_data_clean(CLI::App& data) {
  CLI::App* command = data.add_subcommand(kDataClean.name, kDataClean.summary);
  const auto arguments = std::make_shared<CleanArguments>();
  command
      ->add_option("--out", arguments->prefix,
                   "The start of three new files' names: PREFIX.en, PREFIX.de, PREFIX.dropped.tsv")
      ->type_name("PREFIX")
      ->required();
  add_threads_option(*command, arguments->threads);
  arguments->request.add_corpus_to(*command);
  command->callback([arguments] { clean_corpus(*arguments); });
}

}  // namespace tolk::cli
