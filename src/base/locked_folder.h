#pragma once

#include "base/files.h"

namespace tolk {

constexpr std::string_view kLockFile = ".tolk-lock";

// What a folder of `--out` is for, in the words of its messages.
struct FolderKind {
  const char* owner;     // "trainer"
  const char* contents;  // "a tolk run"
};

// Makes the folder if need be, and holds it against other processes until the result is closed.
// Refuses one that has files but no `marker`. What killed writers left in it is removed.
File lock_folder(const fs::path& folder, const fs::path& marker, FolderKind kind);

}  // namespace tolk
