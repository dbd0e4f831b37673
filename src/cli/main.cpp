#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/clock.h"
#include "base/error.h"
#include "base/process.h"
#include "cli/commands.h"
#include "cli/program.h"

namespace tolk::cli {
namespace {

[[noreturn]] void hand_to_engine(char** argv) {
  const fs::path engine = own_program().replace_filename("tolk-engine");
  pass_on_process_start();
  execv(engine.c_str(), argv);
  fail("cannot start {}: {}", engine, std::generic_category().message(errno));
}

}  // namespace
}  // namespace tolk::cli

int main(int argc, char** argv) {
  using namespace tolk::cli;
  return run_program(argc, argv, [&](CLI::App& app) {
    const auto add_engine_command = [&](CLI::App& parent, const EngineCommand& command) {
      parent.add_subcommand(command.name, command.summary)->preparse_callback([=](size_t) {
        hand_to_engine(argv);
      });
    };
    for (const EngineCommand& command : kEngineCommands) add_engine_command(app, command);
    add_score(app);
    add_experiment(app);
    CLI::App& data = add_data(app);
    add_engine_command(data, kDataCheck);
    add_engine_command(data, kDataClean);
    add_info(app);
    add_tokenize(app);
  });
}
