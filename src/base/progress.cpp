#include "base/progress.h"

#include <string>

#include "base/log.h"

namespace tolk {
namespace {

constexpr int64_t kBarWidth = 16;
constexpr double kSecondsBetweenBars = 0.2;
constexpr double kSecondsBetweenLines = 15;

}  // namespace

Progress::~Progress() {
  if (log::is_terminal()) log::status("");
}

void Progress::update(int64_t done, int64_t total, std::string_view details, double most_seconds) {
  const double now = clock_.seconds();
  const bool terminal = log::is_terminal();
  const double pause = terminal ? kSecondsBetweenBars : kSecondsBetweenLines;
  if (done <= shown_ || (now - shown_at_ < pause && done < total)) return;
  shown_ = done;
  shown_at_ = now;

  const double left = now * static_cast<double>(total - done) / static_cast<double>(done - first_);
  const std::string line = fmt::format("{}/{}  {}  {} left", done, total, details,
                                       format_duration(std::min(left, most_seconds)));
  if (terminal) {
    const std::string filled(kBarWidth * done / total, '#');
    log::status(fmt::format("[{:-<{}}] {}", filled, kBarWidth, line));
  } else {
    log::info("{}", line);
  }
}

}  // namespace tolk
