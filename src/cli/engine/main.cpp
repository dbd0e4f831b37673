#include <c10/core/CPUAllocator.h>

#include "base/heap.h"
#include "cli/commands.h"
#include "cli/program.h"
#include "ops/allocator.h"

int main(int argc, char** argv) {
  using namespace tolk::cli;
  tolk::keep_freed_memory();
  c10::SetCPUAllocator(&tolk::ops::reusing_allocator());
  return run_program(argc, argv, [](CLI::App& app) {
    for (const auto add :
         {add_train, add_translate, add_evaluate, add_rescore, add_serve, add_import, add_export,
          add_report, add_inspect, add_heads, add_prune, add_average}) {
      add(app);
    }
    CLI::App& data = *app.add_subcommand("data");
    add_data_check(data);
    add_data_clean(data);
  });
}
