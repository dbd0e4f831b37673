#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "base/files.h"

// A safetensors file is the length of a JSON header in 8 bytes, the header, and the tensors' bytes.
namespace tolk {

constexpr uint64_t kMaxHeaderBytes = 16 << 20;

using Metadata = std::map<std::string, std::string>;

struct TensorEntry {
  std::string name;
  std::string type;  // "F32", "F16", "BF16" or "I8"
  std::vector<int64_t> shape;
  uint64_t begin;  // counted from the end of the header
  uint64_t end;
};

struct SafetensorsHeader {
  std::vector<TensorEntry> entries;  // in the order of their bytes, with no gaps
  Metadata metadata;
};

// Leaves the stream at the first tensor. Refuses a header that does not explain exactly `file_size`
// bytes, naming `file`.
SafetensorsHeader read_header(std::istream& stream, uint64_t file_size, const fs::path& file);

// Open, with its header checked.
struct SafetensorsFile {
  explicit SafetensorsFile(fs::path file);

  // Null if there is no such tensor.
  const TensorEntry* find(const std::string& name) const;

  fs::path path;
  std::ifstream stream;
  SafetensorsHeader header;
  std::streamoff first_byte;  // of the tensors
};

std::string serialize(const SafetensorsHeader& header);

}  // namespace tolk
