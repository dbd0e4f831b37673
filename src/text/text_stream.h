#pragma once

#include <memory>
#include <string>

#include "text/byte_stream.h"

namespace tolk {

struct Encoding {
  Encoding() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  Encoding(std::string text, bool literally = false)
      : name(std::move(text)), is_literal(literally) {}
  Encoding(const char* text) : name(text) {}  // NOLINT(google-explicit-constructor)

  std::string name;            // one that iconv knows, or empty for UTF-8
  bool is_literal = false;     // as data.reader_version 1 has it: Latin-1 is not Windows-1252
  bool reads_charset = false;  // as HTML and PO declare it near their start
};

// How a file spells Unicode.
struct UnicodeForm {
  std::string encoding = "UTF-8";
  bool has_bom = false;

  std::string encode(std::string_view utf8) const;
};

// A file's text as UTF-8, without a byte-order mark. Bytes that the encoding cannot explain come
// out as invalid UTF-8, so that the reader of lines can say where they are.
class TextStream {
 public:
  // One encoding serves all the files of a command, so it yields to a byte-order mark, and to a
  // file whose first non-ASCII text is valid UTF-8.
  TextStream(const InputFile& file, const Encoding& encoding);

  // Appends what has arrived, which may be nothing. False at the end.
  bool read(std::string& into);
  // The first few kilobytes, which read() will still give.
  std::string_view peek();
  bool can_read_without_waiting() const {
    return !peeked_.empty() || bytes_.can_read_without_waiting();
  }

  const fs::path& name() const { return bytes_.name(); }
  // Once it has been read. UTF-8 for a file in a legacy encoding.
  const UnicodeForm& unicode_form() const { return form_; }

 private:
  using Converter = std::unique_ptr<void, void (*)(void*)>;

  Converter open_converter(std::string encoding);
  bool decode(std::string& into);
  void read_byte_order_mark();
  void read_declaration();
  void convert(std::string& into, bool is_last);

  bool is_literal_;
  bool reads_charset_;
  UnicodeForm form_;
  bool is_latin1_ = false;
  size_t unit_bytes_ = 1;  // what is skipped at an error, to stay aligned
  Converter converter_;    // none for UTF-8
  ByteStream bytes_;
  std::string pending_;
  std::string peeked_;
  bool started_ = false;
  bool encoding_is_certain_ = false;
};

}  // namespace tolk
