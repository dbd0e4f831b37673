#include <fmt/std.h>

#include <memory>

#include "cli/commands.h"
#include "corpus/datasets.h"

namespace tolk::cli {

void add_data(CLI::App& app) {
  CLI::App* data = app.add_subcommand("data", "Get public data sets")->require_subcommand(1);
  CLI::App* command = data->add_subcommand("fetch", "Download a data set and print its folder");
  const auto name = std::make_shared<std::string>();
  command->add_option("NAME", *name, "Such as multi30k")->required();
  command->footer(
      "Files go to $TOLK_DATA_DIR, by default ~/.cache/tolk. $TOLK_DATA_MIRROR names a folder or "
      "address that is used in place of the data set's home.");
  command->callback([name] { fmt::print("{}\n", fetch(find_dataset(*name))); });
}

}  // namespace tolk::cli
