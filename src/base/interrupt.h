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

// For work inside another program, which keeps its own signal handlers and calls interrupt(). One
// at a time.
class HostedWork {
 public:
  HostedWork();
  HostedWork(const HostedWork&) = delete;
  HostedWork& operator=(const HostedWork&) = delete;
  ~HostedWork();

  // For where a signal would end a program of our own, as there is nothing to save yet.
  static void fail_if_interrupted();
};

}  // namespace tolk
