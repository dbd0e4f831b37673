#include <fmt/ranges.h>
#include <fmt/std.h>

#include <memory>

#include "cli/commands.h"
#include "corpus/fetch.h"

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

}  // namespace

CLI::App& add_data(CLI::App& app) {
  CLI::App* data = app.add_subcommand("data", "Get a public data set, or check or clean a corpus")
                       ->require_subcommand(1);
  add_fetch(*data);
  return *data;
}

}  // namespace tolk::cli
