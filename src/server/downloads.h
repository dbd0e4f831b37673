#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "base/clock.h"
#include "server/http.h"

namespace tolk {

// Translated files, in memory until they are old or newer ones need the room.
class Downloads {
 public:
  // Returns a name for it that nobody can guess.
  std::string add(HttpFile file);
  std::optional<HttpFile> find(const std::string& name);

 private:
  struct Entry {
    std::string name;
    HttpFile file;
    Stopwatch age{};
  };

  void drop_old();

  std::mutex mutex_;
  std::deque<Entry> entries_;
  size_t bytes_ = 0;
};

}  // namespace tolk
