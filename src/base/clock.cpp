#include "base/clock.h"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <map>

#include "base/error.h"

namespace tolk {
namespace {

constexpr const char* kStartVariable = "TOLK_STARTED_AT";

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double find_start() noexcept {
  const char* inherited = std::getenv(kStartVariable);
  return inherited != nullptr ? std::strtod(inherited, nullptr) : monotonic_seconds();
}

double started_at = find_start();

}  // namespace

double process_seconds() { return monotonic_seconds() - started_at; }

void restart_process_seconds() { started_at = monotonic_seconds(); }

void pass_on_process_start() { setenv(kStartVariable, fmt::format("{}", started_at).c_str(), 1); }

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
