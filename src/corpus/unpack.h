#pragma once

#include <map>
#include <string>

#include "base/files.h"

namespace tolk {

// Copies members of a tar archive, plain or gzipped, to the files given for them. A member ending
// in .sgm is a WMT test set, and becomes its segments, one a line. No file appears unless the whole
// archive is sound. `origin` is named in errors.
void unpack(const fs::path& archive, const std::map<std::string, fs::path>& files_by_member,
            const std::string& origin);

// Fails, naming `origin`, unless the file is whole gzip.
void check_gzip(const fs::path& file, const std::string& origin);

}  // namespace tolk
