#pragma once

#include <optional>

#include "base/files.h"

namespace tolk {

// Where `-o` points: "-" for standard output, a device or pipe, or a file. A file changes only on
// commit(), so a failure leaves it as it was, and it may also be the input.
class Output {
 public:
  explicit Output(const fs::path& path);

  void write(std::string_view text);
  void commit();

 private:
  std::optional<File> stream_;
  std::optional<AtomicFile> file_;
};

}  // namespace tolk
