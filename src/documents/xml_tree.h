#pragma once

#include "documents/document_file.h"
#include "documents/html_tokens.h"

namespace tolk {

// An element or a run of text, and where it lies in its file.
struct XmlNode {
  std::string name{};    // without its prefix; empty for text
  std::string prefix{};  // with its colon
  MarkupAttributes attributes{};
  std::string text{};
  std::vector<XmlNode> children{};
  ByteRange bytes{};
  ByteRange content{};  // between its tags
  int64_t line = 0;

  ByteRange start_tag() const { return {bytes.begin, content.begin}; }
  ByteRange end_tag() const { return {content.end, bytes.end}; }  // empty for <a/>
  // The first, or null.
  const XmlNode* child(std::string_view element) const;
  // Those at any depth, but not inside each other.
  std::vector<const XmlNode*> find_all(std::string_view element) const;
  std::string all_text() const;
};

// The root element.
XmlNode read_xml(const DocumentFile& file);

}  // namespace tolk
