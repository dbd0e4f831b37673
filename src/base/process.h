#pragma once

#include <vector>

#include "base/files.h"

namespace tolk {

fs::path own_program();
// The program or the shared library that this code is part of.
fs::path own_binary();

struct ProgramResult {
  int status;         // the exit status, or minus the signal that ended it
  std::string error;  // what it gave to report_error_to_parent(), if anything
};

// Runs this program again and waits. Its standard output replaces `out`, and its standard error
// `log`. If an InterruptGuard notes a signal meanwhile, that is passed on.
ProgramResult run_own_program(std::vector<std::string> arguments, const fs::path& out,
                              const fs::path& log);

// These do nothing unless run_own_program() started this process.
void end_with_parent();
void report_error_to_parent(std::string_view message);

}  // namespace tolk
