#include "base/new_folder.h"

#include <unistd.h>

#include <vector>

#include "base/error.h"

namespace tolk {

NewFolder::NewFolder(const fs::path& path) : path_(fs::weakly_canonical(fs::absolute(path))) {
  if (!path_.has_filename()) path_ = path_.parent_path();
  if (fs::exists(path_) && !(fs::is_directory(path_) && fs::is_empty(path_))) {
    refuse("{}: exists already; choose a new or empty folder", path);
  }
  // An existing folder may be a mount point or a shell's own, so it is filled and not replaced.
  partial_ =
      fmt::format("{}{}unfinished-{}", path_.string(), fs::exists(path_) ? '/' : '.', getpid());
  unfinished_.emplace(partial_);
  std::error_code error;
  fs::create_directories(partial_, error);
  if (error) refuse("{}: cannot make this folder: {}", path, error.message());
}

void NewFolder::commit() {
  if (partial_.parent_path() != path_) return fs::rename(partial_, path_);
  for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(partial_), {}))
    fs::rename(entry, path_ / entry.filename());
}

NewFolder::~NewFolder() {
  std::error_code ignored;
  fs::remove_all(partial_, ignored);
}

}  // namespace tolk
