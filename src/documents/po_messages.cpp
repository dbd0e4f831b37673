#include "documents/po_messages.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/edits.h"
#include "text/protected_text.h"
#include "text/regex.h"

namespace tolk {
namespace {

bool has_any_format(const PoEntry& entry, std::initializer_list<std::string_view> languages) {
  return std::ranges::any_of(languages, [&](std::string_view name) {
    return entry.has_flag(fmt::format("{}-format", name));
  });
}

enum PoPart : size_t { kDoubled = 1, kFormatDirective, kArgument };

// With printf's directives in the group kFormatDirective, if the flags say that it has them.
const Regex& parts_of_message(bool is_printf, bool has_braces) {
  const auto pattern = [](std::string_view doubled, std::string_view directive) {
    return Regex(fmt::format(R"(({})|({})|((?<! ) *+[\n\r\t\x01-\x1F][\x01- ]*+|(?<=\S) {{3,}}+))",
                             doubled, directive));
  };
  static const Regex of_printf = pattern(
      "%%",
      R"(%(?:(\d++\$|\([^()]*+\)|\[\d++\]|\{\w++\})?(?:(?<=\})|[-+ #0'I,]*+[\d*$]*+(?:\.[\d*$]*+)?)"
      R"((?:<\w++>[a-z]?|(?:hh|ll|[hlLqjzZt])?[A-Za-z@]))|\S?))");
  static const Regex with_braces = pattern(R"(\{\{|\}\})", R"(\{(\w++)?(?:[^{}]|\{[^{}]*+\})*+\})");
  static const Regex plain = pattern("(?!)", "((?!))");
  return is_printf ? of_printf : has_braces ? with_braces : plain;
}

// Beside an entity, && is no escape.
bool doubles_ampersands(std::string_view text) {
  static const Regex entity(R"((?<!&)&#?\w+;)");
  return text.find("&&") != std::string_view::npos && !entity.find(text);
}

std::vector<Tag> find_links_and_tags(std::string_view text) {
  std::vector<Tag> found = find_protected(text);
  std::erase_if(found, [&](const Tag& tag) {
    return tag.name.empty() && !is_url_or_address(tag.bytes.of(text));
  });
  return found;
}

}  // namespace

char find_mnemonic_marker(std::span<const PoEntry> entries) {
  static const Regex at_start(R"((?<!\S)([\&_~])\p{Lu}\p{Ll}*+(?![;\w]))");
  std::map<char, int> counts{{0, 0}};
  for (const PoEntry& entry : entries) {
    if (const auto marker = at_start.find(entry.id, 1)) ++counts[entry.id[marker->begin]];
  }
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
      ->first;
}

PoMessage::PoMessage(const PoEntry& entry, std::string text, char mnemonic_marker)
    : doubles_percent_(
          has_any_format(entry, {"c", "objc", "python", "php", "perl", "javascript", "java-printf",
                                 "ruby", "lua", "awk", "tcl", "elisp", "go", "gcc-internal"})),
      doubles_braces_(has_any_format(entry, {"python-brace", "csharp", "c++", "rust"})),
      doubles_quotes_(entry.has_flag("java-format")),
      doubles_ampersand_(mnemonic_marker == '&' && doubles_ampersands(text)) {
  doubles_braces_ &= !doubles_percent_;
  if (doubles_quotes_) text = replace_all(text, "''", "'");
  if (doubles_ampersand_) text = replace_all(text, "&&", kObjectReplacement);
  take_mnemonic(text, mnemonic_marker);
  if (doubles_ampersand_) text = replace_all(text, kObjectReplacement, "&");
  const auto matches = parts_of_message(doubles_percent_, doubles_braces_).find_all(text);
  const auto is_positional = [](const Regex::Match& match) {
    return match[kFormatDirective] && !match[kArgument];
  };
  const bool has_order = std::ranges::count_if(matches, is_positional) > 1;
  const std::vector<Tag> links = find_links_and_tags(text);
  size_t done = 0;
  for (const Regex::Match& match : matches) {
    ByteRange bytes = match[0].value();
    if (bytes.begin < done) continue;
    // A directive in <a href="%s"> or in a URL is written with all of that.
    const auto around = std::ranges::find_if(links, [&](const Tag& link) {
      return match[kFormatDirective] && done <= link.bytes.begin &&
             link.bytes.begin < bytes.begin && bytes.end <= link.bytes.end;
    });
    if (around != links.end()) bytes = around->bytes;
    marked_.text += ByteRange{std::exchange(done, bytes.end), bytes.begin}.of(text);
    const std::string code(bytes.of(text));
    if (around != links.end()) {
      marked_.append({around->kind, {}, code, around->name, has_order && is_positional(match)},
                     code);
    } else if (match[kDoubled]) {
      marked_.text += code.front();
    } else if (match[kFormatDirective]) {
      marked_.append({Tag::Kind::word, {}, code, "", !match[kArgument]}, code);
    } else if (std::ranges::count(code, '\n') == 1) {
      marked_.append_line_break({Tag::Kind::space, {}, code}, std::string_view(text).substr(done));
    } else {
      marked_.append({Tag::Kind::sentence_break, {}, code}, " ");
    }
  }
  marked_.text += text.substr(done);
  const auto names_format = [](const std::string& flag) {
    return flag.ends_with("-format") && !flag.starts_with("no-");
  };
  if (doubles_percent_ || doubles_braces_ || std::ranges::none_of(entry.flags, names_format))
    return;
  marked_ = protect(marked_);
  for (Tag& tag : marked_.tags) {
    if (tag.code.empty()) tag.code = tag.bytes.of(marked_.text);
  }
  forbidden_ = "$%{}~";
  std::erase_if(forbidden_, [own = marked_.running_text()](char sign) {
    return own.find(sign) != std::string::npos;
  });
}

void PoMessage::take_mnemonic(std::string& text, char marker) {
  constexpr size_t kLongestLabel = 80;
  const size_t at = text.find(marker);
  if (marker == 0 || at == std::string::npos || at != text.rfind(marker) ||
      text.size() > kLongestLabel)
    return;
  const char32_t letter = first_character(text.substr(at + 1));
  // Inside a word, it may be part of a name: max_size, LC_ALL, AT&T.
  const std::string_view word = std::string_view(text).substr(text.rfind(' ', at) + 1);
  const bool is_label =
      word.starts_with(marker) ||
      (capital_of(letter) != letter && (marker != '_' || is_capital(first_character(word))));
  const bool is_protected = std::ranges::any_of(find_protected(text), [&](const Tag& tag) {
    return tag.bytes.begin <= at && at < tag.bytes.end;
  });
  if (!joins_word(letter) || !is_label || is_protected) return;
  marker_ = marker;
  mnemonic_ = capital_of(letter);
  text.erase(at, 1);
}

MarkedText PoMessage::in_the_singular() const {
  MarkedText one = marked_;
  const auto count =
      std::ranges::find_if(one.tags, [](const Tag& tag) { return stands_for_number(tag.code); });
  if (count == one.tags.end()) return one;
  const size_t shorter = count->bytes.size() - 1;
  one.text.replace(count->bytes.begin, count->bytes.size(), "1");
  count->bytes.end -= shorter;
  for (auto later = count + 1; later != one.tags.end(); ++later)
    later->bytes = {later->bytes.begin - shorter, later->bytes.end - shorter};
  return one;
}

std::string PoMessage::escape(std::string_view text) const {
  std::string kept(text);
  if (doubles_ampersand_) kept = replace_all(kept, "&", "&&");
  if (doubles_percent_) return replace_all(kept, "%", "%%");
  if (doubles_braces_) return replace_all(replace_all(kept, "{", "{{"), "}", "}}");
  std::erase_if(kept, [&](char sign) { return forbidden_.find(sign) != std::string::npos; });
  return doubles_quotes_ ? replace_all(kept, "'", "''") : kept;
}

// The mnemonic stays on its letter if the translation has that, and else takes the first.
std::string PoMessage::write(MarkedText translation) const {
  if (marker_ != 0) {
    static const Regex letters(R"([\p{L}\d])");
    const std::vector<Tag> taken = protect(translation).tags;
    std::optional<size_t> place;
    for (const Regex::Match& match : letters.find_all(translation.text)) {
      const size_t at = match[0].value().begin;
      if (std::ranges::any_of(
              taken, [&](const Tag& tag) { return tag.bytes.begin <= at && at < tag.bytes.end; }))
        continue;
      const bool is_same =
          capital_of(first_character(std::string_view(translation.text).substr(at))) == mnemonic_;
      if (is_same || !place) place = at;
      if (is_same) break;
    }
    if (place) {
      const auto later = std::ranges::find_if(
          translation.tags, [&](const Tag& tag) { return tag.bytes.begin > *place; });
      translation.tags.insert(later, {Tag::Kind::empty, {*place, *place}, std::string{marker_}});
    }
  }
  // gettext wants a line feed at either end only if the msgid has one there.
  std::string written = translation.write([&](std::string_view text) { return escape(text); });
  const std::string source = marked_.write([](std::string_view text) { return std::string(text); });
  if (!source.ends_with('\n')) written.erase(written.find_last_not_of('\n') + 1);
  if (!source.starts_with('\n')) written.erase(0, written.find_first_not_of('\n'));
  return written;
}

}  // namespace tolk
