#include "base/new_folder.h"

#include <unistd.h>

#include "base/error.h"

namespace tolk {

NewFolder::NewFolder(const fs::path& path) : path_(fs::weakly_canonical(fs::absolute(path))) {
  if (!path_.has_filename()) path_ = path_.parent_path();
  if (fs::exists(path_) && !(fs::is_directory(path_) && fs::is_empty(path_))) {
    refuse("{}: exists already; choose a new or empty folder", path);
  }
  partial_ = fmt::format("{}.unfinished-{}", path_.string(), getpid());
  unfinished_.emplace(partial_);
  std::error_code error;
  fs::create_directories(partial_, error);
  if (error) refuse("{}: cannot make this folder: {}", path, error.message());
}

NewFolder::~NewFolder() {
  std::error_code ignored;
  fs::remove_all(partial_, ignored);
}

}  // namespace tolk
