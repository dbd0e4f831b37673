#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "support/files.h"

namespace tolk::test {

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments first, const Arguments& second);

struct Outcome {
  int status;  // the exit status, or minus the signal that ended it
  std::string out;
  std::string err;
};

// A running `tolk`, with a pipe to its standard input.
class Program {
 public:
  // `launcher` comes before the program's path, as `env NAME=value` would.
  explicit Program(const Arguments& arguments, const Arguments& launcher = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  void write(std::string_view text) const;
  void signal(int number) const;
  std::string out_so_far() const;
  std::string err_so_far() const;
  // Closes its input and waits.
  Outcome finish();

 private:
  Scratch streams_;
  pid_t id_ = 0;
  int input_ = -1;
};

Outcome tolk(const Arguments& arguments, std::string_view input = "");
// Its standard output. The test fails unless it exits with 0.
std::string succeeds(const Arguments& arguments, std::string_view input = "");
// Its standard error. The test fails unless it exits with 2 and prints no result.
std::string refuses(const Arguments& arguments, std::string_view input = "");

// Polls for up to a minute, and then fails the test.
void wait_until(const std::function<bool()>& condition);

std::vector<std::string> split_lines(const std::string& text);

}  // namespace tolk::test
