#include "base/mapped_file.h"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace tolk {

MappedFile::MappedFile(const File& file) {
  const size_t size = file.size();
  if (size == 0) return;
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (start == MAP_FAILED) {
    fail("cannot map {}: {}", file.path(), std::generic_category().message(errno));
  }
  mapping_ = {start, [size](void* mapping) { munmap(mapping, size); }};
  bytes_ = {static_cast<const char*>(start), size};
}

void BufferedWriter::write(std::string_view bytes) {
  constexpr size_t kBufferBytes = 1 << 20;
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  if (bytes.size() > kBufferBytes) {
    file_.write(bytes);
  } else {
    buffer_ += bytes;
  }
}

void BufferedWriter::flush() {
  file_.write(buffer_);
  buffer_.clear();
}

}  // namespace tolk
