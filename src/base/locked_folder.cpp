#include "base/locked_folder.h"

#include <fcntl.h>

#include <algorithm>

#include "base/error.h"

namespace tolk {

File lock_folder(const fs::path& folder, const fs::path& marker, FolderKind kind) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse("{}: cannot make this folder: {}", folder, error.message());
  const auto is_ours = [](const fs::path& file) {
    return is_partial_file(file) || file.filename() == kLockFile;
  };
  if (!std::all_of(fs::directory_iterator(folder), {}, is_ours) && !fs::exists(marker)) {
    refuse("{}: holds files that are not {}; choose a new or empty folder for --out", folder,
           kind.contents);
  }
  File lock(folder / kLockFile, O_RDWR | O_CREAT);
  if (!lock.try_lock()) {
    refuse("{}: another {} is using this folder; wait for it, or choose another --out", folder,
           kind.owner);
  }
  remove_partial_files(folder);
  return lock;
}

}  // namespace tolk
