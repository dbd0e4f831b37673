#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/files.h"

struct archive;  // NOLINT(readability-identifier-naming): libarchive's name

namespace tolk {

// The members of an archive, in their order. Refuses one that is damaged or cut short.
class ArchiveReader {
 public:
  // Appends bytes, or none. False at the end.
  using Source = std::function<bool(std::string&)>;

  enum class Format {
    tar,
    compressed,  // xz, bzip2 or zstd, as one member
  };

  ArchiveReader(Format format, Source source, fs::path name);
  // Its directory is at its end, so it cannot come from a pipe.
  explicit ArchiveReader(const fs::path& zip);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  // The name of the next file.
  std::optional<std::string> next_member();
  // Appends more of that file. False at its end.
  bool read(std::string& into);

 private:
  [[noreturn]] void refuse_damaged() const;

  Source source_;
  fs::path name_;
  std::string chunk_;
  std::exception_ptr source_error_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace tolk
