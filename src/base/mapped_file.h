#pragma once

#include <memory>
#include <span>

#include "base/files.h"

namespace tolk {

// The bytes of a file in memory, read as they are needed. Copies share one mapping, which stays
// valid when the file is closed, renamed or deleted.
class MappedFile {
 public:
  MappedFile() = default;
  explicit MappedFile(const File& file);

  std::string_view bytes() const { return bytes_; }
  void drop_first(size_t count) { bytes_.remove_prefix(count); }
  void drop_last(size_t count) { bytes_.remove_suffix(count); }

 private:
  std::shared_ptr<void> mapping_;
  std::string_view bytes_;
};

// Gathers small writes into large ones.
class BufferedWriter {
 public:
  explicit BufferedWriter(File& file) : file_(file) {}

  void write(std::string_view bytes);
  template <typename Value>
  void write_values(std::span<const Value> values) {
    write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  template <typename Value>
  void write_value(const Value& value) {
    write_values(std::span(&value, 1));
  }
  void flush();

 private:
  File& file_;
  std::string buffer_;
};

// The reverse of write_value(), from the front of `bytes`.
template <typename Value>
Value take_value(std::string_view& bytes) {
  Value value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof(value));
  bytes.remove_prefix(sizeof(value));
  return value;
}

// The reverse of write_values(). The bytes must be aligned for the type.
template <typename Value>
std::span<const Value> as_values(std::string_view bytes) {
  return {reinterpret_cast<const Value*>(bytes.data()), bytes.size() / sizeof(Value)};
}

// What `fill` writes, in a file without a name in `folder`.
MappedFile map_temporary(const fs::path& folder, const auto& fill) {
  File file = File::temporary(folder);
  BufferedWriter writer(file);
  fill(writer);
  writer.flush();
  return MappedFile(file);
}

}  // namespace tolk
