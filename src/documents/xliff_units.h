#pragma once

#include "documents/xml_tree.h"
#include "text/languages.h"
#include "text/marked_text.h"

// What XLIFF 1 and 2 have in common.
namespace tolk {

struct XliffSegment {
  const XmlNode* source;  // or a <mrk> of a <seg-source>
  const XmlNode* target;  // likewise; null if there is none
  bool is_locked;         // or finished, or not to be translated
};

// An element with one <target>: a <trans-unit>, or in version 2 a <segment>.
struct XliffUnit {
  const XmlNode* unit;     // the <trans-unit> or <unit>
  const XmlNode* holder;   // the <trans-unit> or <segment>
  const XmlNode* pattern;  // the <source> or <seg-source>, which a new target copies
  std::vector<XliffSegment> segments{};

  const XmlNode* target() const { return holder->child("target"); }
  // Whether its state says that a target is only a copy of the source.
  bool needs_translation() const;
};

struct Xliff {
  // Refuses any other XML.
  explicit Xliff(const DocumentFile& xml);

  // With its codes as they are written.
  MarkedText marked_text(const XmlNode& node) const;
  Languages languages_of(const XmlNode& file_element) const;

  const DocumentFile& file;
  std::string line_end;
  XmlNode root;
  bool is_version_2;
  std::vector<XliffUnit> units;
};

}  // namespace tolk
