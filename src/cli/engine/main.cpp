#include "cli/commands.h"
#include "cli/program.h"

int main(int argc, char** argv) {
  using namespace tolk::cli;
  return run_program(argc, argv, [](CLI::App& app) {
    add_train(app);
    add_translate(app);
    add_evaluate(app);
  });
}
