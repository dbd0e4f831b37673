#include "support/files.h"

#include <zlib.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>

namespace tolk::test {

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "tolk test, é XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const fs::path& name, std::string_view bytes) const {
  fs::create_directories((path_ / name).parent_path());
  write_file(path_ / name, bytes);
  return path_ / name;
}

std::string gzipped(std::string_view bytes) {
  const Scratch scratch;
  gzFile file = gzopen((scratch / "packed").c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return read_file(scratch / "packed");
}

fs::path source_file(const fs::path& name) { return fs::path(TOLK_SOURCE_DIR) / name; }

void skip_for_lack_of(const std::string& what) {
  if (std::getenv("CI") != nullptr) FAIL("CI lacks " << what);
  SKIP("this test needs " << what);
}

fs::path mirror_file(const fs::path& name) {
  const char* mirror = std::getenv("TOLK_DATA_MIRROR");
  if (mirror != nullptr && fs::exists(mirror / name)) return mirror / name;
  skip_for_lack_of("a TOLK_DATA_MIRROR that holds " + name.string());
  return {};
}

}  // namespace tolk::test
