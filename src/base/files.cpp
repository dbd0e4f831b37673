#include "base/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/error.h"

namespace tolk {
namespace {

constexpr std::string_view kPartialSuffix = ".tolk-partial";

std::string last_error() { return std::generic_category().message(errno); }

fs::path folder_of(const fs::path& path) { return fs::absolute(path).parent_path(); }

std::string partial_name(const fs::path& path) {
  return fmt::format("{}.{}{}", path, getpid(), kPartialSuffix);
}

File open_partial(const fs::path& path) {
  if (!fs::is_directory(folder_of(path))) refuse("{}: its folder does not exist", path);
  if (access(folder_of(path).c_str(), W_OK) != 0)
    refuse("{}: cannot write in its folder: {}", path, last_error());
  File partial(partial_name(path), O_RDWR | O_CREAT | O_TRUNC);
  partial.try_lock();  // shows that its writer lives
  if (struct stat old{}; stat(path.c_str(), &old) == 0) {
    std::ignore = fchown(partial.descriptor(), old.st_uid, old.st_gid);
    fchmod(partial.descriptor(), old.st_mode & ACCESSPERMS);
  }
  return partial;
}

bool is_being_written(const fs::path& partial) {
  const int descriptor = open(partial.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return true;  // another user's, or just committed
  const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(descriptor);
  return is_locked;
}

}  // namespace

File::File(fs::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ >= 0) return;
  if (errno == ENOSPC) fail("{}: {}", path_, last_error());
  refuse("{}: {}", path_, last_error());
}

File File::temporary(const fs::path& folder) {
  std::string name = folder / "tolk-XXXXXX";
  File file;
  file.path_ = fmt::format("a temporary file in {}", folder);
  file.descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (file.descriptor_ < 0) fail("cannot make {}: {}", file.path_, last_error());
  unlink(name.c_str());
  return file;
}

File File::standard_input() { return duplicate(STDIN_FILENO, "standard input"); }

File File::standard_output() { return duplicate(STDOUT_FILENO, "standard output"); }

File File::duplicate(int descriptor, fs::path name) {
  File file;
  file.path_ = std::move(name);
  file.descriptor_ = dup(descriptor);
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

size_t File::read_some(char* into, size_t most) {
  while (true) {
    const ssize_t count = read(descriptor_, into, most);
    if (count >= 0) return count;
    if (errno != EINTR) refuse("{}: {}", path_, last_error());
  }
}

void File::read_all(const std::function<void(std::string_view)>& take) {
  std::array<char, 1 << 16> buffer{};
  while (const size_t count = read_some(buffer.data(), buffer.size())) take({buffer.data(), count});
}

bool File::can_read_without_waiting() const {
  pollfd request{.fd = descriptor_, .events = POLLIN, .revents = 0};
  return poll(&request, 1, 0) > 0;
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("cannot write {}: {}", path_, last_error());
    if (count > 0) bytes.remove_prefix(count);
  }
}

void File::seek(size_t offset) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0)
    fail("{}: {}", path_, last_error());
}

void File::truncate(size_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("{}: {}", path_, last_error());
  seek(size);
}

void File::sync() {
  // EINVAL: this file system has nothing to sync.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("cannot write {}: {}", path_, last_error());
}

bool File::try_lock() {
  // Some cluster file systems have no locks; only a lock held by another counts as a no.
  return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

void File::lock() {
  while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

size_t File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail("{}: {}", path_, last_error());
  return status.st_size;
}

AtomicFile::AtomicFile(fs::path path)
    : path_(std::move(path)), unfinished_(partial_name(path_)), partial_(open_partial(path_)) {}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(partial_.path(), ignored);
}

void AtomicFile::commit() {
  partial_.sync();
  fs::rename(partial_.path(), path_);
  File(folder_of(path_), O_RDONLY | O_DIRECTORY).sync();
}

std::string read_file(const fs::path& path) {
  std::string bytes;
  File(path, O_RDONLY).read_all([&](std::string_view more) { bytes += more; });
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void write_file_if_changed(const fs::path& path, std::string_view bytes) {
  if (!fs::exists(path) || read_file(path) != bytes) write_file(path, bytes);
}

void check_can_write_in(const fs::path& folder) {
  fs::path existing = fs::absolute(folder);
  std::error_code unknown;
  while (!fs::exists(fs::symlink_status(existing, unknown))) existing = existing.parent_path();
  try {
    File::temporary(existing);
  } catch (const std::runtime_error& error) {
    refuse("{}: cannot make this folder, or write in it ({})", folder, error.what());
  }
}

bool is_partial_file(const fs::path& path) { return path.extension() == kPartialSuffix; }

void remove_partial_files(const fs::path& folder) {
  if (!fs::is_directory(folder)) return;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (is_partial_file(entry) && !is_being_written(entry)) fs::remove(entry.path());
  }
}

}  // namespace tolk
