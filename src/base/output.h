#pragma once

#include <optional>
#include <vector>

#include "base/files.h"

namespace tolk {

// Where `-o` points: "-" for standard output, a device or pipe, or a file. A file changes only on
// commit(), so a failure leaves it as it was.
class Output {
 public:
  // Refuses to replace any of `inputs`, under whatever name.
  Output(const fs::path& path, const std::vector<fs::path>& inputs);

  void write(std::string_view text);
  void commit();

 private:
  std::optional<File> stream_;
  std::optional<AtomicFile> file_;
};

}  // namespace tolk
