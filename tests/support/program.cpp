#include "support/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <sstream>
#include <thread>

#include "base/clock.h"

namespace tolk::test {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Program::Program(const Arguments& arguments, const Arguments& launcher) {
  std::signal(SIGPIPE, SIG_IGN);  // a program that refuses does not read its input
  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams_.write("out", "").c_str(),
                                   O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams_.write("err", "").c_str(),
                                   O_WRONLY, 0);

  Arguments command = launcher + Arguments{TOLK_PROGRAM} + arguments;
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  const int error = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  input_ = ends[1];
  REQUIRE(error == 0);
}

Program::~Program() {
  if (input_ < 0) return;
  close(input_);
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Program::write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t count = ::write(input_, text.data(), text.size());
    if (count <= 0) return;
    text.remove_prefix(count);
  }
}

void Program::signal(int number) const { kill(id_, number); }

std::string Program::out_so_far() const { return read_file(streams_ / "out"); }

std::string Program::err_so_far() const { return read_file(streams_ / "err"); }

Outcome Program::finish() {
  close(std::exchange(input_, -1));
  int status = 0;
  REQUIRE(waitpid(id_, &status, 0) == id_);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          .out = out_so_far(),
          .err = err_so_far()};
}

Outcome tolk(const Arguments& arguments, std::string_view input) {
  Program program(arguments);
  program.write(input);
  return program.finish();
}

std::string succeeds(const Arguments& arguments, std::string_view input) {
  const Outcome outcome = tolk(arguments, input);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

std::string refuses(const Arguments& arguments, std::string_view input) {
  const Outcome outcome = tolk(arguments, input);
  INFO(outcome.err);
  REQUIRE(outcome.status == 2);
  CHECK(outcome.out.empty());
  return outcome.err;
}

void wait_until(const std::function<bool()>& condition) {
  for (const Stopwatch clock; !condition();) {
    if (clock.seconds() > 60) FAIL("waited in vain");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

std::vector<std::string> split_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace tolk::test
