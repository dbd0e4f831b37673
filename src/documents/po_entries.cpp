#include "documents/po_entries.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "config/fields.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::string_view kEscapeLetters = "ntrabfv\\\"";
constexpr std::string_view kEscaped = "\n\t\r\a\b\f\v\\\"";

std::string_view without_leading_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r"), text.size()));
}

class PoParser {
 public:
  explicit PoParser(const DocumentFile& file) : file_(file) {}

  std::vector<PoEntry> parse() {
    for (const ByteRange bytes : file_.lines()) {
      ++line_;
      const std::string_view text = without_leading_spaces(bytes.of(file_.text));
      if (text.starts_with('#')) {
        add_comment(text, bytes);
      } else if (!text.empty()) {
        add_strings(text.starts_with('"') ? text : add_keyword(text, bytes), bytes);
      }
    }
    end_entry();
    return std::move(entries_);
  }

 private:
  [[noreturn]] void refuse_here(std::string_view cause) const {
    refuse("{}:{}: not valid PO: {}", file_.name, line_, cause);
  }

  void end_entry() {
    if (entry_.line > 0 && entry_.translations.empty()) refuse_here("a msgid lacks its msgstr");
    if (entry_.line > 0) entries_.push_back(std::move(entry_));
    entry_ = {};
    has_id_ = has_place_for_flags_ = false;
    string_ = nullptr;
  }

  void add_comment(std::string_view text, ByteRange bytes) {
    if (entry_.line > 0 || text.starts_with("#~")) end_entry();
    if (text.starts_with("#,")) {
      for (const std::string& flag : split_list(std::string(text.substr(2))))
        entry_.flags.push_back(flag);
      if (entry_.flags.empty()) return;
      entry_.flags_at = bytes.end - text.size() + 2;
      has_place_for_flags_ = true;
    } else if (text.starts_with("#|") && !std::exchange(has_place_for_flags_, true)) {
      entry_.flags_at = bytes.begin;
    }
  }

  // Returns the rest of the line.
  std::string_view add_keyword(std::string_view text, ByteRange bytes) {
    const std::string_view keyword = text.substr(0, text.find_first_of(" \t\""));
    const bool is_first = keyword == "msgctxt" || keyword == "msgid";
    if (is_first && has_id_) end_entry();
    if (is_first && entry_.line == 0) {
      entry_.line = line_;
      if (!has_place_for_flags_) entry_.flags_at = bytes.begin;
    }
    const size_t count = entry_.translations.size();
    if (keyword == "msgctxt" && !entry_.context) {
      string_ = &entry_.context.emplace();
    } else if (keyword == "msgid") {
      string_ = &entry_.id;
      has_id_ = true;
    } else if (keyword == "msgid_plural" && has_id_ && !entry_.is_header() && !entry_.plural &&
               count == 0) {
      string_ = &entry_.plural.emplace();
    } else if (has_id_ && (entry_.plural ? keyword == fmt::format("msgstr[{}]", count)
                                         : keyword == "msgstr" && count == 0)) {
      if (count == 0) entry_.translation_bytes.begin = bytes.end - text.size();
      string_ = &entry_.translations.emplace_back();
    } else {
      refuse_here(fmt::format("'{:.30}' does not belong here", keyword));
    }
    const std::string_view rest = without_leading_spaces(text.substr(keyword.size()));
    if (!rest.starts_with('"')) refuse_here(fmt::format("{} needs a string in quotes", keyword));
    return rest;
  }

  void add_strings(std::string_view text, ByteRange bytes) {
    if (string_ == nullptr) refuse_here("a string belongs to no keyword");
    while (text.starts_with('"')) {
      text.remove_prefix(1);
      while (!text.starts_with('"')) *string_ += take_character(text);
      text.remove_prefix(1);
      entry_.translation_bytes.end = bytes.end - text.size();
      text = without_leading_spaces(text);
    }
    if (!text.empty() && !text.starts_with('#'))
      refuse_here("a quote inside a string needs a backslash");
  }

  char take_character(std::string_view& text) const {
    if (text.size() < 2) refuse_here("a string lacks its closing quote");
    const char first = text.front();
    text.remove_prefix(1);
    if (first != '\\') return first;
    if (const size_t known = kEscapeLetters.find(text.front()); known != std::string_view::npos) {
      text.remove_prefix(1);
      return kEscaped[known];
    }
    const bool is_hex = text.starts_with('x');
    const std::string_view digits = is_hex ? text.substr(1, 2) : text.substr(0, 3);
    unsigned code = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
    if (error != std::errc()) refuse_here("a backslash starts no known escape");
    text.remove_prefix(end - text.data());
    return static_cast<char>(code);
  }

  const DocumentFile& file_;
  int64_t line_ = 0;
  std::vector<PoEntry> entries_;
  PoEntry entry_;
  std::string* string_ = nullptr;  // of entry_, which a further line continues
  bool has_id_ = false;
  bool has_place_for_flags_ = false;
};

}  // namespace

bool PoEntry::has_flag(std::string_view flag) const { return std::ranges::count(flags, flag) > 0; }

std::vector<PoEntry> read_po_entries(const DocumentFile& file) {
  std::vector<PoEntry> entries = PoParser(file).parse();
  for (const PoEntry& entry : entries) {
    if (!is_valid_utf8(entry.id + ' ' + entry.plural.value_or("")))
      refuse("{}:{}: the msgid's escapes are not UTF-8; convert the file with msgconv", file.name,
             entry.line);
  }
  return entries;
}

std::string write_po_string(std::string_view keyword, std::string_view text,
                            const std::string& line_end) {
  const std::string next_line = '"' + line_end + '"';
  std::string written =
      std::string(keyword) + " \"" + (text.find('\n') < text.size() - 1 ? next_line : "");
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t known = kEscaped.find(text[i]);
    written += known == std::string_view::npos ? std::string{text[i]}
                                               : std::string{'\\', kEscapeLetters[known]};
    if (text[i] == '\n' && i + 1 < text.size()) written += next_line;
  }
  return written + '"';
}

}  // namespace tolk
