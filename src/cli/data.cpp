#include <fmt/ranges.h>
#include <fmt/std.h>

#include <memory>

#include "base/machine.h"
#include "cli/commands.h"
#include "cli/request_arguments.h"
#include "corpus/fetch.h"
#include "recipe/corpus_report.h"
#include "text/lines.h"

namespace tolk::cli {
namespace {

void add_fetch(CLI::App& data) {
  CLI::App* command = data.add_subcommand("fetch", "Download a data set and print its folder");
  const auto name = std::make_shared<std::string>();
  command->add_option("NAME", *name, "Such as multi30k")->required();
  command->footer([] {
    std::vector<std::string> names;
    for (const Dataset& dataset : known_datasets()) names.push_back(dataset.name);
    return fmt::format(
        "The sets are {}. Files go to $TOLK_DATA_DIR, by default ~/.cache/tolk. $TOLK_DATA_MIRROR "
        "names a folder or address that is used in place of the data set's home.",
        fmt::join(names, ", "));
  });
  command->callback([name] {
    const Dataset dataset = find_dataset(*name);
    fetch(dataset);
    fmt::print("{}\n", folder_of(dataset));
  });
}

struct CheckArguments {
  RequestArguments request;
  std::string test;
  bool json = false;
};

void add_check(CLI::App& data) {
  CLI::App* command =
      data.add_subcommand("check", "Show what training would keep of a corpus, and what not");
  const auto arguments = std::make_shared<CheckArguments>();
  arguments->request.add_to(*command);
  command->add_option("--test", arguments->test, "Source text to look for in the training data");
  command->add_flag("--json", arguments->json, "Print one JSON object");
  command->callback([arguments] {
    const Request request = arguments->request.request();
    std::vector<std::string> test;
    if (!arguments->test.empty()) {
      test = read_aligned({arguments->test}, request.config().data.encoding).front();
    }
    const CorpusReport report(plan_run(request, {.threads = usable_cores()}), test);
    fmt::print("{}", arguments->json ? report.json() : report.text());
  });
}

}  // namespace

void add_data(CLI::App& app) {
  CLI::App* data =
      app.add_subcommand("data", "Get a public data set, or check a corpus")->require_subcommand(1);
  add_fetch(*data);
  add_check(*data);
}

}  // namespace tolk::cli
