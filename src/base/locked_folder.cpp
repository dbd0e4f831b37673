#include "base/locked_folder.h"

#include <fcntl.h>

#include <algorithm>

#include "base/error.h"

namespace tolk {

File lock_folder(const fs::path& folder, const fs::path& marker, FolderKind kind) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse("{}: cannot make this folder: {}", folder, error.message());
  File lock(folder, O_RDONLY | O_DIRECTORY);
  if (!lock.try_lock()) {
    refuse("{}: another {} is using this folder; wait for it, or choose another --out", folder,
           kind.owner);
  }
  if (!fs::exists(marker) && !std::all_of(fs::directory_iterator(folder), {}, is_partial_file)) {
    refuse("{}: holds files that are not {}; choose a new or empty folder for --out", folder,
           kind.contents);
  }
  remove_partial_files(folder);
  return lock;
}

}  // namespace tolk
