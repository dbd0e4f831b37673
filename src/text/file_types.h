#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

// Telling text from other files.
namespace tolk {

// Refuses a file that `start`s as a known format that is not text, naming that.
void check_signature(std::string_view start, const fs::path& file);
// For a file with a NUL in its `start`: refuses binary data, and UTF-16 or UTF-32 without a BOM.
void check_is_narrow_text(std::string_view start, const fs::path& file);

bool is_zip(const fs::path& file);
// Its files, without the hidden ones. Refuses an office document, which is a zip too.
std::vector<std::string> zip_members(const fs::path& zip);

// "a.tsv" for "a.tsv.xz".
fs::path without_compression(const fs::path& file);

}  // namespace tolk
