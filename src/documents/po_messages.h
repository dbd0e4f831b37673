#pragma once

#include "documents/po_entries.h"
#include "text/marked_text.h"

// A PO entry's strings as marked text, and back.
namespace tolk {

// The &, _ or ~ that this catalogue puts before keyboard mnemonics, or 0.
char find_mnemonic_marker(std::span<const PoEntry> entries);

class PoMessage {
 public:
  // `text` is one of the entry's strings.
  PoMessage(const PoEntry& entry, std::string text, char mnemonic_marker);

  // With its format's directives and its line breaks as tags, and without its mnemonic.
  const MarkedText& marked() const { return marked_; }
  // The same, where the model reads "1" for its first number.
  MarkedText in_the_singular() const;
  std::string write(MarkedText translation) const;

 private:
  void take_mnemonic(std::string& text, char marker);
  std::string escape(std::string_view text) const;

  bool doubles_percent_;
  bool doubles_braces_;
  bool doubles_quotes_;
  bool doubles_ampersand_;  // as Qt does, where it is no mnemonic
  std::string forbidden_;   // in its text, by any other format
  char marker_ = 0;         // if it has a mnemonic
  char32_t mnemonic_ = 0;
  MarkedText marked_;
};

}  // namespace tolk
