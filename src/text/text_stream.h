#pragma once

#include <memory>
#include <string>

#include "text/byte_stream.h"

namespace tolk {

// A file's text as UTF-8, without a byte-order mark. Bytes that the encoding cannot explain come
// out as invalid UTF-8, so that the reader of lines can say where they are.
class TextStream {
 public:
  // `encoding` is a name that iconv knows, or empty for UTF-8. One name serves all the files of a
  // command, so it yields to a byte-order mark, and to a file whose first non-ASCII text is valid
  // UTF-8.
  TextStream(const fs::path& path, const std::string& encoding);

  // Appends what has arrived, which may be nothing. False at the end.
  bool read(std::string& into);
  // The first few kilobytes, which read() will still give.
  std::string_view peek();
  bool can_read_without_waiting() const {
    return !peeked_.empty() || bytes_.can_read_without_waiting();
  }

  const fs::path& name() const { return bytes_.name(); }

 private:
  using Converter = std::unique_ptr<void, void (*)(void*)>;

  Converter open_converter(const std::string& encoding);
  bool decode(std::string& into);
  void read_byte_order_mark();
  void read_xml_declaration();
  void convert(std::string& into, bool is_last);

  size_t unit_bytes_ = 1;  // what is skipped at an error, to stay aligned
  Converter converter_;    // none for UTF-8
  ByteStream bytes_;
  std::string pending_;
  std::string peeked_;
  bool started_ = false;
  bool encoding_is_certain_ = false;
};

}  // namespace tolk
