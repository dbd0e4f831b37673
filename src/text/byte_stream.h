#pragma once

#include <memory>
#include <string>

#include "base/files.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace tolk {

// The bytes of a file, a pipe or ("-") standard input, unpacked if they are gzip.
class ByteStream {
 public:
  explicit ByteStream(const fs::path& path);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  // Appends what has arrived, which may be nothing, waiting at most once. False at the end.
  bool read(std::string& into);
  bool can_read_without_waiting() const;

  const fs::path& name() const { return file_.path(); }

 private:
  bool read_raw();
  void inflate_into(std::string& into);

  File file_;
  std::string raw_;
  bool started_ = false;
  bool ended_ = false;
  std::unique_ptr<z_stream_s> gzip_;
  bool inside_gzip_member_ = false;
};

}  // namespace tolk
