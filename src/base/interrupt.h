#pragma once

namespace tolk {

// While it lives, the first SIGINT or SIGTERM is only noted, so that work can be saved. A later
// one ends the process.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  static bool interrupted();
  // As if a signal had come.
  static void interrupt();
};

}  // namespace tolk
