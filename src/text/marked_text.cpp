#include "text/marked_text.h"

#include <algorithm>

#include "text/unicode.h"

namespace tolk {
namespace {

bool starts_with_small_letter(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return capital_of(first_character(text)) != first_character(text);
}

}  // namespace

void MarkedText::append(Tag tag, std::string_view covered) {
  tag.bytes = {text.size(), text.size() + covered.size()};
  text += covered;
  tags.push_back(std::move(tag));
}

void MarkedText::append_placeholder(Tag tag, std::string_view next_text) {
  std::string_view covered;
  tag.kind = Tag::Kind::empty;
  if (stands_for_word(text, next_text)) {
    tag.kind = Tag::Kind::word;
    covered = kObjectReplacement;
  } else if (parts_words(text, next_text)) {
    covered = " ";  // it may be a tab or a line break
  }
  append(std::move(tag), covered);
}

void MarkedText::append_line_break(Tag tag, std::string_view next_text) {
  const bool goes_on = text.ends_with(',') || starts_with_small_letter(next_text);
  tag.kind = goes_on ? Tag::Kind::space : Tag::Kind::sentence_break;
  append(std::move(tag), " ");
}

std::string MarkedText::running_text() const {
  std::string running = text;
  for (const Tag& tag : tags) std::fill_n(running.data() + tag.bytes.begin, tag.bytes.size(), ' ');
  return running;
}

std::string MarkedText::write(const std::function<std::string(std::string_view)>& escape) const {
  std::string written;
  size_t done = 0;
  for (const Tag& tag : tags) {
    if (tag.code.empty()) continue;
    written += escape(ByteRange{done, tag.bytes.begin}.of(text)) + tag.code;
    done = tag.bytes.end;
  }
  return written + escape(std::string_view(text).substr(done));
}

bool stands_for_word(std::string_view before, std::string_view after) {
  if (before.empty()) return after.starts_with(' ') && starts_with_small_letter(after);
  const bool is_opened = std::u32string_view(U" \u00A0([{\"'“‘„«").find(last_character(before)) !=
                         std::u32string_view::npos;
  const char32_t next = first_character(after);
  return is_opened && !joins_word(next) && !is_unspaced(next);
}

bool parts_words(std::string_view before, std::string_view after) {
  return joins_word(last_character(before)) && joins_word(first_character(after));
}

std::vector<std::optional<size_t>> find_partners(std::span<const Tag> tags) {
  constexpr size_t kDeepest = 64;
  std::vector<std::optional<size_t>> partners(tags.size());
  std::vector<size_t> open;
  for (size_t i = 0; i < tags.size(); ++i) {
    const Tag& tag = tags[i];
    if ((tag.keeps_order && tag.kind != Tag::Kind::word) || open.size() > kDeepest) {
      open.clear();
    } else if (tag.kind == Tag::Kind::start) {
      open.push_back(i);
    } else if (tag.kind == Tag::Kind::end) {
      if (open.empty() || tags[open.back()].name != tag.name) {
        open.clear();
        continue;
      }
      partners[i] = open.back();
      partners[open.back()] = i;
      open.pop_back();
    }
  }
  return partners;
}

std::string escape_markup(std::string_view text) {
  return replace_all(replace_all(replace_all(std::string(text), "&", "&amp;"), "<", "&lt;"), ">",
                     "&gt;");
}

}  // namespace tolk
