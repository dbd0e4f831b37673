#include "base/interrupt.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <initializer_list>

#include "base/error.h"

namespace tolk {
namespace {

std::atomic<std::time_t> first_signal_at = 0;
std::atomic<bool> is_hosted = false;

void note(int signal) {
  const std::time_t now = std::time(nullptr);
  if (first_signal_at == 0) first_signal_at = now;
  // timeout(1) and job schedulers deliver one request twice: to the process and to its group.
  if (now - first_signal_at < 2) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_with(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

}  // namespace

InterruptGuard::InterruptGuard() {
  if (is_hosted) return;
  first_signal_at = 0;
  handle_with(note);
  // Ctrl-C also ends a `tee` that reads our messages, and the next one must not end us.
  std::signal(SIGPIPE, SIG_IGN);
}

InterruptGuard::~InterruptGuard() {
  if (is_hosted) return;
  handle_with(SIG_DFL);
  std::signal(SIGPIPE, SIG_DFL);
}

bool InterruptGuard::interrupted() { return first_signal_at != 0; }

void InterruptGuard::interrupt() {
  if (!interrupted()) first_signal_at = std::time(nullptr);
}

HostedWork::HostedWork() {
  if (is_hosted.exchange(true)) fail("this process is training already; wait, or use another");
  first_signal_at = 0;
}

HostedWork::~HostedWork() {
  first_signal_at = 0;
  is_hosted = false;
}

void HostedWork::fail_if_interrupted() {
  if (is_hosted && InterruptGuard::interrupted()) fail("interrupted");
}

}  // namespace tolk
