#include <memory>

#include "base/machine.h"
#include "cli/commands.h"
#include "cli/engine/request_arguments.h"
#include "text/lines.h"
#include "train/plan/corpus_report.h"

namespace tolk::cli {
namespace {

struct CheckArguments {
  RequestArguments request;
  std::string test;
  bool json = false;
};

void check_corpus(const CheckArguments& arguments) {
  const Request request = arguments.request.request().with_fitting_preset();
  std::vector<std::string> test;
  if (!arguments.test.empty()) {
    test = read_aligned({arguments.test}, request.config().data.encoding).front();
  }
  const CorpusReport report(plan_run(request, {.workers = {.threads = usable_cores()}}), test);
  fmt::print("{}", arguments.json ? report.json() : report.text());
}

}  // namespace

void add_data_check(CLI::App& data) {
  CLI::App* command = data.add_subcommand(kDataCheck.name, kDataCheck.summary);
  const auto arguments = std::make_shared<CheckArguments>();
  arguments->request.add_to(*command);
  command->add_option("--test", arguments->test, "Source text to look for in the training data");
  command->add_flag("--json", arguments->json, "Print one JSON object");
  command->callback([arguments] { check_corpus(*arguments); });
}

}  // namespace tolk::cli
