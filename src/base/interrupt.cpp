#include "base/interrupt.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>
#include <initializer_list>

#include "base/error.h"

namespace tolk {
namespace {

std::atomic<std::time_t> first_signal_at = 0;
std::atomic<bool> is_hosted = false;

std::array<std::atomic<const char*>, 64> unfinished_paths;

// By system calls alone, as a signal handler must not allocate.
void remove_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 2048> entries{};
  for (long size = 0;
       (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      const std::string_view inner = entry->d_name;
      if (inner != "." && inner != "..") remove_tree(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

void clean_up_and_end(int signal) {
  for (const auto& slot : unfinished_paths) {
    if (const char* path = slot) remove_tree(AT_FDCWD, path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void note(int signal) {
  const std::time_t now = std::time(nullptr);
  if (first_signal_at == 0) first_signal_at = now;
  // timeout(1) and job schedulers deliver one request twice: to the process and to its group.
  if (now - first_signal_at >= 2) clean_up_and_end(signal);
}

}  // namespace

void clean_up_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // As under nohup.
    if (std::signal(signal, clean_up_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

RemovedOnSignal::RemovedOnSignal(std::string path) : path_(std::move(path)) {
  for (auto& slot : unfinished_paths) {
    const char* free = nullptr;
    if (!slot.compare_exchange_strong(free, path_.c_str())) continue;
    slot_ = &slot;
    return;
  }
}

RemovedOnSignal::~RemovedOnSignal() {
  if (slot_ != nullptr) *slot_ = nullptr;
}

InterruptGuard::InterruptGuard() {
  if (is_hosted) return;
  first_signal_at = 0;
  interrupt_before_ = std::signal(SIGINT, note);
  terminate_before_ = std::signal(SIGTERM, note);
  // Ctrl-C also ends a `tee` that reads our messages, and the next one must not end us.
  std::signal(SIGPIPE, SIG_IGN);
}

InterruptGuard::~InterruptGuard() {
  if (is_hosted) return;
  std::signal(SIGINT, interrupt_before_);
  std::signal(SIGTERM, terminate_before_);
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
