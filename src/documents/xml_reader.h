#pragma once

#include <exception>
#include <memory>

#include "text/byte_range.h"
#include "text/text_stream.h"

struct XML_ParserStruct;  // NOLINT(readability-identifier-naming): Expat's name

namespace tolk {

constexpr int kMaxNesting = 32;  // of XML elements and JSON values

// Hands a file's elements and text to a subclass. It reads no external entity, and takes control
// characters, which XML forbids and exports have, for spaces.
class XmlReader {
 public:
  explicit XmlReader(fs::path name);
  XmlReader(const XmlReader&) = delete;
  XmlReader& operator=(const XmlReader&) = delete;
  virtual ~XmlReader() = default;

 protected:
  struct Attributes {
    const char** names_and_values;

    // Empty if there is none.
    std::string_view operator[](std::string_view name) const;
    std::string_view language() const;
  };

  void parse(TextStream& stream);
  void parse(std::string_view whole);
  virtual void open(std::string_view element, Attributes attributes) = 0;
  virtual void close(std::string_view element) = 0;
  virtual void add_text(std::string_view text) = 0;

  int depth() const { return depth_; }  // of the element that is opened or closed
  int64_t line() const;
  ByteRange bytes() const;  // of its tag
  const fs::path& name() const { return name_; }
  [[noreturn]] void refuse_here(std::string_view cause) const;

 private:
  static void handle(void* self, const auto& action);
  void parse_chunk(std::string_view text, bool is_last);
  [[noreturn]] void refuse_xml(std::string_view text) const;

  fs::path name_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  std::exception_ptr error_;
  size_t unparsed_bytes_ = 0;
  int depth_ = 0;
};

}  // namespace tolk
