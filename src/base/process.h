#pragma once

#include <vector>

#include "base/files.h"

namespace tolk {

fs::path own_program();

// Runs this program again and waits. Its standard output replaces `out`, and its messages
// `messages`. Returns the exit status, or minus the signal that ended it. If an InterruptGuard
// notes a signal meanwhile, that is passed on.
int run_own_program(std::vector<std::string> arguments, const fs::path& out,
                    const fs::path& messages);

}  // namespace tolk
