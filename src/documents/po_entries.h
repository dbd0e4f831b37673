#pragma once

#include "documents/document_file.h"

// The syntax of gettext's PO files. libgettextpo would rewrap every entry, and its licence, the
// GPL, does not go with the MKL that tolk's packages load.
namespace tolk {

struct PoEntry {
  std::optional<std::string> context{};
  std::string id{};
  std::optional<std::string> plural{};
  std::vector<std::string> translations{};  // one, or one for each plural form
  std::vector<std::string> flags{};
  int64_t line = 0;
  // After the "#," of its flags, or if it has none, where that line belongs.
  size_t flags_at = 0;
  ByteRange translation_bytes{};  // from the first msgstr to the last quote

  bool is_header() const { return id.empty() && !context; }
  bool has_flag(std::string_view flag) const;
};

// Without the obsolete ones. Refuses a mistake in the syntax.
std::vector<PoEntry> read_po_entries(const DocumentFile& file);

// As `msgstr "text"`, with a line for each of the text's.
std::string write_po_string(std::string_view keyword, std::string_view text,
                            const std::string& line_end);

}  // namespace tolk
