#pragma once

namespace tolk {

// By default malloc returns large blocks to the system, and each step would fault them in again.
// This concerns the whole process, so the library leaves it to the program.
void keep_freed_memory();
// After work whose memory the model will not use again.
void release_freed_memory();

}  // namespace tolk
