#pragma once

#include <atomic>
#include <string>

namespace tolk {

// For a program of our own: SIGINT, SIGTERM and SIGHUP still end it, but first delete every
// RemovedOnSignal.
void clean_up_on_signals();

// A file or folder that is being written, for as long as this lives.
class RemovedOnSignal {
 public:
  explicit RemovedOnSignal(std::string path);
  RemovedOnSignal(const RemovedOnSignal&) = delete;
  RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;
  ~RemovedOnSignal();

 private:
  std::string path_;
  std::atomic<const char*>* slot_ = nullptr;
};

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

 private:
  using Handler = void (*)(int);

  Handler interrupt_before_ = nullptr;
  Handler terminate_before_ = nullptr;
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
