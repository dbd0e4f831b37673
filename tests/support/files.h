#pragma once

#include <string>
#include <string_view>

#include "base/files.h"

namespace tolk::test {

// A folder that is deleted with all it holds. Its name has a space, a comma and an accent, so that
// every test that uses files also tests such paths.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  fs::path operator/(const fs::path& name) const { return path_ / name; }
  fs::path write(const fs::path& name, std::string_view bytes) const;
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

std::string gzipped(std::string_view bytes);

// A file of this repository.
fs::path source_file(const fs::path& name);

// Skips the test, or fails it if $CI is set.
void skip_for_lack_of(const std::string& what);

// A file under $TOLK_DATA_MIRROR, without which the test is skipped.
fs::path mirror_file(const fs::path& name);

}  // namespace tolk::test
