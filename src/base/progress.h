#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "base/clock.h"

namespace tolk {

// A bar with the time left on a terminal, and a plain line now and then anywhere else.
class Progress {
 public:
  explicit Progress(int64_t done) : first_(done), shown_(done) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // The work ends within `most_seconds`, whatever its pace.
  void update(int64_t done, int64_t total, std::string_view details,
              double most_seconds = HUGE_VAL);

 private:
  int64_t first_;
  int64_t shown_;
  Stopwatch clock_;
  double shown_at_ = 0;
};

}  // namespace tolk
