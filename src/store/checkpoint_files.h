#pragma once

#include <vector>

#include "base/files.h"

namespace tolk {

// A run's checkpoints/ folder: one file for each saved step, and the best weights so far.
class CheckpointFiles {
 public:
  enum class Kind { step, best };
  static constexpr const char* kFormatVersion = "1";

  explicit CheckpointFiles(fs::path folder) : folder_(std::move(folder)) {}

  void make_folder() const { fs::create_directories(folder_); }
  fs::path file(Kind kind, int step) const;
  std::vector<int> steps(Kind kind) const;  // newest first

 private:
  fs::path folder_;
};

}  // namespace tolk
