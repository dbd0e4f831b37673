#pragma once

#include <optional>

#include "base/files.h"

namespace tolk {

// A folder that is filled aside, and takes its name on commit(). Refuses a name that is taken by
// anything but an empty folder.
class NewFolder {
 public:
  explicit NewFolder(const fs::path& path);
  NewFolder(const NewFolder&) = delete;
  NewFolder& operator=(const NewFolder&) = delete;
  ~NewFolder();

  const fs::path& partial() const { return partial_; }
  void commit();

 private:
  fs::path path_;
  fs::path partial_;
  std::optional<RemovedOnSignal> unfinished_;
};

}  // namespace tolk
