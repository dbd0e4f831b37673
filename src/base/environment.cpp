#include "base/environment.h"

#include <cstdlib>

#include "base/error.h"
#include "base/files.h"

namespace tolk {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path cache_folder() {
  const fs::path cache = environment("XDG_CACHE_HOME");
  return fs::absolute(cache.empty() ? fs::path(environment("HOME")) / ".cache" : cache);
}

fs::path data_folder() {
  if (const auto folder = environment("TOLK_DATA_DIR"); !folder.empty()) {
    return fs::absolute(folder);
  }
  return cache_folder() / "tolk";
}

std::filesystem::path temporary_folder() {
  std::error_code error;
  std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error)
    refuse("TMPDIR={}: {}; make that folder, or unset TMPDIR", environment("TMPDIR"),
           error.message());
  return folder;
}

}  // namespace tolk
