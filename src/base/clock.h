#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace tolk {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Seconds since the command began.
double process_seconds();
// For a command that is called in a process that has run for a while.
void restart_process_seconds();
// Makes a program that this one execs count from the same moment, its loading included.
void pass_on_process_start();

// "90s", "10m", "1.5h", "1h30m" or "2d", in seconds.
double parse_duration(std::string_view text);

// "45s", "3m05s" or "2h10m".
std::string format_duration(double seconds);

}  // namespace tolk
