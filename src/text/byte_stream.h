#pragma once

#include <memory>
#include <string>

#include "text/archive_reader.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace tolk {

// A file to read: a path, "-" for standard input, or a member of a zip.
struct InputFile {
  // NOLINTNEXTLINE(google-explicit-constructor)
  InputFile(fs::path file, std::string member_of_zip = "")
      : path(std::move(file)), member(std::move(member_of_zip)) {}

  fs::path name() const { return member.empty() ? path : path / member; }

  fs::path path;
  std::string member;                   // a zip's only one need not be named
  std::optional<std::string> contents;  // if it is in memory; it is then not unpacked
};

// Its bytes, unpacked if they are gzip, xz, bzip2, zstd or zip.
class ByteStream {
 public:
  explicit ByteStream(InputFile input);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  // Appends what has arrived, which may be nothing. False at the end.
  bool read(std::string& into);
  bool can_read_without_waiting() const;

  const fs::path& name() const { return name_; }

 private:
  void open_zip(InputFile input);
  void start_unpacking();
  bool read_raw();
  void inflate_into(std::string& into);

  std::optional<File> file_;
  fs::path name_;
  std::string raw_;
  bool started_ = false;
  bool ended_ = false;
  std::unique_ptr<z_stream_s> gzip_;
  bool inside_gzip_member_ = false;
  std::optional<ArchiveReader> archive_;  // not for gzip, whose checksum libarchive ignores
};

}  // namespace tolk
