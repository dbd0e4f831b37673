#include "base/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/error.h"
#include "base/interrupt.h"

namespace tolk {

fs::path own_program() { return fs::canonical("/proc/self/exe"); }

int run_own_program(std::vector<std::string> arguments, const fs::path& out,
                    const fs::path& messages) {
  arguments.insert(arguments.begin(), own_program());
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  const File input("/dev/null", O_RDONLY);
  const File output(out, O_WRONLY | O_CREAT | O_TRUNC);
  const File errors(messages, O_WRONLY | O_CREAT | O_TRUNC);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, pointers[0], &streams, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) fail("cannot start {}: {}", arguments[0], std::generic_category().message(error));

  int status = 0;
  for (bool told = false; waitpid(child, &status, WNOHANG) == 0;) {
    if (InterruptGuard::interrupted() && !std::exchange(told, true)) kill(child, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

}  // namespace tolk
