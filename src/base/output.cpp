#include "base/output.h"

#include <fcntl.h>

#include "base/error.h"

namespace tolk {

Output::Output(const fs::path& path, const std::vector<fs::path>& inputs) {
  if (path == "-" || path == "/dev/stdout") {
    stream_.emplace(File::standard_output());
  } else if (fs::exists(path) && !fs::is_regular_file(path)) {
    stream_.emplace(path, O_WRONLY);
  } else {
    for (const fs::path& input : inputs) {
      std::error_code absent;
      if (fs::equivalent(path, input == "-" ? "/dev/stdin" : input, absent)) {
        refuse("{}: this command reads that file, and -o would replace it; choose another", path);
      }
    }
    file_.emplace(fs::weakly_canonical(path));  // through a link, and not over it
  }
}

void Output::write(std::string_view text) {
  if (stream_) stream_->write(text);
  if (file_) file_->write(text);
}

void Output::commit() {
  if (file_) file_->commit();
}

}  // namespace tolk
