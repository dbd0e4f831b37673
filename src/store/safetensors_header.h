#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/mapped_file.h"

// A safetensors file is the length of a JSON header in 8 bytes, the header, and the tensors' bytes.
namespace tolk {

constexpr uint64_t kMaxHeaderBytes = 16 << 20;

using Metadata = std::map<std::string, std::string>;

struct TensorEntry {
  std::string name;
  std::string type;  // "F32", "F16", "BF16", "I8" or "I32"
  std::vector<int64_t> shape;
  uint64_t begin;  // counted from the end of the header
  uint64_t end;
};

struct SafetensorsHeader {
  std::vector<TensorEntry> entries;  // in the order of their bytes, with no gaps
  Metadata metadata;
};

// Drops the header from the front of a file's `bytes`. Refuses one that does not explain exactly
// the rest, naming `file`.
SafetensorsHeader read_header(std::string_view& bytes, const fs::path& file);

// Open, with its header checked. It stays the same file even if a trainer replaces it.
struct SafetensorsFile {
  explicit SafetensorsFile(fs::path name);

  // Null if there is no such tensor.
  const TensorEntry* find(const std::string& name) const;
  // Each in a mapping of its own, so that its pages are let go of with it.
  MappedFile map(const TensorEntry& entry) const;
  // Refuses a file whose tensors are not those that were written, if it has a checksum.
  void verify() const;

  fs::path path;
  File file;
  SafetensorsHeader header;
  size_t first_byte;  // of the tensors
};

// Writes the tensors' bytes in the order of the header, whose metadata gets their checksum. The
// file is replaced only once the new one is whole.
class SafetensorsWriter {
 public:
  SafetensorsWriter(const fs::path& path, SafetensorsHeader header);

  void write(std::string_view bytes);
  void commit();

 private:
  void write_header();

  AtomicFile file_;
  SafetensorsHeader header_;
  uint32_t checksum_ = 0;
};

}  // namespace tolk
