#pragma once

#include "text/byte_range.h"
#include "text/text_stream.h"

namespace tolk {

constexpr size_t kMaxDocumentBytes = 64 << 20;

// A whole file in memory.
struct DocumentFile {
  fs::path name;
  std::string text;    // valid UTF-8
  UnicodeForm form{};  // a legacy encoding, which may lack a translation's letters, becomes UTF-8

  // Refuses one that is too large, or not in its encoding.
  static DocumentFile read(TextStream& stream);

  // Without their line ends.
  std::vector<ByteRange> lines() const;
  // That of its first line.
  std::string line_end() const;
  // If it declares a legacy encoding in `bytes`, the name of the one that it will be written in.
  std::optional<std::string> new_encoding(ByteRange bytes) const;
};

// Tells the line of an offset, from that of the last.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  int64_t line_at(size_t offset);

 private:
  std::string_view text_;
  size_t offset_ = 0;
  int64_t line_ = 1;
};

}  // namespace tolk
