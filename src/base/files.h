#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/interrupt.h"

namespace tolk {

namespace fs = std::filesystem;

// An open file descriptor, closed at the end of its scope.
class File {
 public:
  // Opens with open(2)'s flags, or refuses with the cause.
  File(fs::path path, int flags);
  // Open for reading and writing, and without a name, so that not even a kill leaves it behind.
  static File temporary(const fs::path& folder);
  static File standard_input();
  static File standard_output();
  File(File&& other) noexcept;
  File(const File&) = delete;
  File& operator=(File&&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  // Waits for some bytes, not for all of them. Returns 0 at the end of the file.
  size_t read_some(char* into, size_t most);
  // Hands the rest of the file over, piece by piece.
  void read_all(const std::function<void(std::string_view)>& take);
  bool can_read_without_waiting() const;
  void write(std::string_view bytes);
  // The next write goes there.
  void seek(size_t offset);
  void truncate(size_t size);
  void sync();
  // An exclusive lock, held until the file is closed or the process dies. Other hosts see it over
  // NFS only if the file is open for writing.
  bool try_lock();
  void lock();

  size_t size() const;
  int descriptor() const { return descriptor_; }
  const fs::path& path() const { return path_; }

 private:
  static File duplicate(int descriptor, fs::path name);
  File() = default;

  fs::path path_;
  int descriptor_ = -1;
};

// A file that is written aside and takes its name only on commit(), once it is whole and synced.
// It has the permissions of the file that it replaces.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes) { partial_.write(bytes); }
  File& partial() { return partial_; }
  void commit();

 private:
  fs::path path_;
  RemovedOnSignal unfinished_;
  File partial_;
};

std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes);
void write_file_if_changed(const fs::path& path, std::string_view bytes);

// Refuses a folder that could not be made or written to. It is not made.
void check_can_write_in(const fs::path& folder);

bool is_partial_file(const fs::path& path);
// Deletes what AtomicFiles of killed processes left in a folder.
void remove_partial_files(const fs::path& folder);

}  // namespace tolk
