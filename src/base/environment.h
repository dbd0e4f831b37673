#pragma once

#include <filesystem>
#include <string>

namespace tolk {

// Empty if the variable is not set.
std::string environment(const char* name);

// $XDG_CACHE_HOME, by default ~/.cache.
std::filesystem::path cache_folder();

// Where downloads and encoded corpora are kept: $TOLK_DATA_DIR, by default ~/.cache/tolk.
std::filesystem::path data_folder();

// $TMPDIR, by default /tmp. Refuses one that is not there.
std::filesystem::path temporary_folder();

}  // namespace tolk
