#include "base/clock.h"

#include <unistd.h>

#include <charconv>
#include <cmath>
#include <ctime>
#include <fstream>
#include <map>
#include <sstream>

#include "base/error.h"

namespace tolk {
namespace {

// 0 where /proc does not tell.
double age_of_process() {
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status);
  // Field 22 is the start, in ticks since boot. Field 2, the name in brackets, may hold spaces.
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 22; ++field) fields >> skipped;
  double ticks = 0;
  timespec now{};
  if (!(fields >> ticks) || clock_gettime(CLOCK_BOOTTIME, &now) != 0) return 0;
  return static_cast<double>(now.tv_sec) + (1e-9 * static_cast<double>(now.tv_nsec)) -
         (ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

}  // namespace

double process_seconds() {
  static const double before_first_call = age_of_process();
  static const Stopwatch since_first_call;
  return before_first_call + since_first_call.seconds();
}

double parse_duration(std::string_view text) {
  static const std::map<char, double> units{{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}};
  const char* next = text.data();
  const char* const end = next + text.size();
  double seconds = 0;
  while (next != end) {
    double amount = 0;
    const auto [unit, error] = std::from_chars(next, end, amount);
    if (error != std::errc() || unit == end || !units.contains(*unit) || amount < 0) break;
    seconds += amount * units.at(*unit);
    next = unit + 1;
  }
  if (next != end || !std::isfinite(seconds) || seconds <= 0) {
    refuse("'{}' is not a duration; write it like 90s, 10m, 1h30m or 2d", text);
  }
  return seconds;
}

std::string format_duration(double seconds) {
  const long long whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace tolk
