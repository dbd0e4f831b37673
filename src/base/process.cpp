#include "base/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "base/environment.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/mapped_file.h"

namespace tolk {
namespace {

// A child finds its parent's id in this variable, and a file for its error under this descriptor.
constexpr const char* kParentVariable = "TOLK_PARENT";
constexpr int kErrorDescriptor = 3;

}  // namespace

fs::path own_program() { return fs::canonical("/proc/self/exe"); }

fs::path own_binary() {
  Dl_info symbol{};
  link_map* binary = nullptr;
  dladdr1(kParentVariable, &symbol, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP);
  return *binary->l_name == '\0' ? own_program() : fs::canonical(binary->l_name);
}

ProgramResult run_own_program(std::vector<std::string> arguments, const fs::path& out,
                              const fs::path& log) {
  arguments.insert(arguments.begin(), own_program());
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  const File input("/dev/null", O_RDONLY);
  const File output(out, O_WRONLY | O_CREAT | O_TRUNC);
  const File messages(log, O_WRONLY | O_CREAT | O_TRUNC);
  const File error_file = File::temporary(log.parent_path());
  std::string flag = fmt::format("{}={}", kParentVariable, getpid());
  std::vector<char*> variables{flag.data()};
  for (char** variable = environ; variables.emplace_back(*variable) != nullptr;) ++variable;
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, messages.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&streams, error_file.descriptor(), kErrorDescriptor);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, pointers[0], &streams, nullptr, pointers.data(), variables.data());
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) fail("cannot start {}: {}", arguments[0], std::generic_category().message(error));

  int status = 0;
  for (bool told = false; waitpid(child, &status, WNOHANG) == 0;) {
    if (InterruptGuard::interrupted() && !std::exchange(told, true)) kill(child, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          std::string(MappedFile(error_file).bytes())};
}

void end_with_parent() {
  const std::string parent = environment(kParentVariable);
  if (parent.empty()) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (parent != std::to_string(getppid())) std::raise(SIGTERM);  // it has gone already
}

void report_error_to_parent(std::string_view message) {
  if (environment(kParentVariable).empty()) return;
  dprintf(kErrorDescriptor, "%.*s", static_cast<int>(message.size()), message.data());
}

}  // namespace tolk
