#include "cli/runs.h"

namespace tolk::test {

TEST_CASE("a data set is fetched from a mirror, checked, and mended when damaged") {
  const fs::path mirror = fs::absolute(mirror_file("multi30k")).parent_path();
  const Scratch scratch;
  const auto fetch_from = [&](const std::string& source) {
    return Program({"data", "fetch", "multi30k"},
                   {"env", "TOLK_DATA_DIR=" + (scratch / "data").string(),
                    "TOLK_DATA_MIRROR=" + source})
        .finish();
  };
  const fs::path file = scratch / "data/multi30k/val.de.gz";
  CHECK(fetch_from(mirror).out == file.parent_path().string() + '\n');
  CHECK(fetch_from(scratch / "nowhere").status == 0);  // nothing is missing, so nothing is read

  fs::resize_file(file, 10);
  scratch.write("tampered/multi30k/val.de.gz", "something else");
  CHECK_THAT(fetch_from(scratch / "tampered").err, has("wrong checksum"));
  CHECK_THAT(fetch_from("file:///nowhere").err, has("cannot download") && has("TOLK_DATA_MIRROR"));
  CHECK(fetch_from("file://" + mirror.string()).status == 0);
  CHECK((read_file(file) == read_file(mirror / "multi30k/val.de.gz")));
}

}  // namespace tolk::test
