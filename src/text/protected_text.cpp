#include "text/protected_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "text/regex.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Letters and digits of the scripts that have spaces.
constexpr std::string_view kWord = R"([\w&&[^\p{lb=ID}\p{lb=CJ}\p{lb=SA}]])";

std::string link_pattern() {
  // Chinese may follow a URL with no space, and counts as a part of it only after / or =.
  const std::string rest = fmt::format(R"((?:[/=]\w*+|{}|[!#-.:;?@\[-`|~])++)", kWord);
  return fmt::format(
      R"((?<![-A-Za-z0-9])(?:(?i:[a-z][-+a-z0-9]{{1,15}}://|www\.|mailto:){1})"
      R"(|@?[-+.%'{0}]{{1,64}}+@[-{0}]{{1,63}}+(?:\.[-{0}]{{1,63}}+){{1,8}})"
      R"(|(?:[-{0}]{{1,63}}+\.){{1,8}}(?:com|org|net|edu|gov|io)(?![A-Za-z0-9])(?:(?=/){1})?))",
      kWord, rest);
}

// printf's, without a number or a name, which take their arguments in order.
constexpr std::string_view kDirective =
    R"([-+#0']{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh|ll|[hlLqjzt])?[diouxXeEfFgGcspr@])";

std::string placeholder_pattern() {
  return fmt::format(
      R"(\{{\{{[^{{}}]{{1,80}}\}}\}})"                                         // {{ name }}
      R"(|[$%#]?\{{(?:[^{{}}\s]{{0,80}}|\w{{1,40}}[,:!][^{{}}]{{1,40}})\}})"   // {0}, ${name}
      R"(|\$\(\w{{1,80}}\)|\$[A-Za-z_][A-Za-z0-9_]*+\$?)"                      // $(ARG1), $name$
      R"(|\$[1-9](?![.,]?\d|\s?(?:[bm]illion|trillion|bn|[mkMK])\b))"          // $1, but not money
      R"(|%%|%(?:\d{{1,2}}\$|\(\w{{1,80}}\)){0})"                              // %1$s, %(name)s
      R"(|%[A-Z][A-Z0-9_]++(?:%(?![\w%]))?|%L?\d{{1,2}}+(?![.\d]*+[dfisux]))"  // %NAME, %1
      R"(|(?<!(?<![%$]\d?)\d)%(?:[a-z_][A-Za-z0-9_]{{3,}}+(?:%(?![\w%]))?|{0}|[A-Za-z]++))"  // not
                                                                                             // 5%ig
      R"(|(?<![\w&])[@#]{1}++|&(?:[A-Za-z]{{2,30}}|#\w{{1,7}});)"  // @user, #tag, &amp;
      R"(|(?<!\S)(?:--[a-z][-a-z0-9]++|-[A-Za-z](?=,)))"           // -a, --all
      R"(|\[(?:[A-Z]++_[A-Z_]++|[A-Z][a-z]++[A-Z][A-Za-z]*+)\])"   // [ProductName]
      R"(|(?<![\w.])[A-Z]:(?:\\[-.\w]*\w)++|(?<![^\s"'(“])~?(?:/[-.\w]{{0,80}}\w){{2,}}+/?)",  // paths
      kDirective, kWord);
}

constexpr std::string_view kEmoji =
    R"((?=[\p{Extended_Pictographic}\p{Regional_Indicator}--[©®™]]|[0-9#*]\uFE0F?\u20E3)\X)";

enum Group : size_t { kTag = 1, kSlash, kName, kSymbol, kLink };

const Regex& forms() {
  static const Regex all(fmt::format(
      R"((<(/?)([A-Za-z][-\w:]{{0,40}}+)(?:\s[^<>]{{0,2000}}+|/)?>)|({0}(?: ?{0})*+|\{{\\[^{{}}]{{1,200}}\}})|({1})|{2})",
      kEmoji, link_pattern(), placeholder_pattern()));
  return all;
}

// Most lines have none of what the forms need, and this is many times as fast.
bool may_have_any(std::string_view text) {
  if (text.find_first_of("%${@#<&/\\[:\xF0") != std::string_view::npos) return true;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    const bool is_symbol = text[at] == '\xE2' && text[at + 1] != '\x80';
    if (is_symbol ||
        (text[at] == '.' && std::isalnum(static_cast<unsigned char>(text[at + 1])) != 0))
      return true;
  }
  return false;
}

// The sentence's punctuation follows a link, and so does a bracket that it has not opened.
size_t length_of_link(std::string_view link) {
  auto unopened = std::ranges::count(link, ')') - std::ranges::count(link, '(');
  while (std::string_view(".,;:!?']*").find(link.back()) != std::string_view::npos ||
         (link.back() == ')' && unopened-- > 0)) {
    link.remove_suffix(1);
  }
  return link.size();
}

// Nothing for words in angle brackets, as <None> is.
std::optional<Tag::Kind> kind_of_tag(std::string_view code, const std::string& name,
                                     const std::set<std::string>& ended) {
  static const std::set<std::string_view> breaks{"br", "hr", "p",  "li", "ul", "ol", "div",
                                                 "td", "tr", "h1", "h2", "h3", "h4"};
  if (breaks.contains(name)) return Tag::Kind::sentence_break;
  if (code.starts_with("</")) return Tag::Kind::end;
  if (code.ends_with("/>") || name == "img") return Tag::Kind::empty;
  if (ended.contains(name) || name.size() == 1 || code.find('=') != std::string_view::npos)
    return Tag::Kind::start;
  return std::nullopt;
}

bool takes_next_argument(std::string_view placeholder) {
  static const Regex form(fmt::format(R"(^(?:%{}|\{{(?:[:!].*)?\}})$)", kDirective));
  return form.find(placeholder).has_value();
}

}  // namespace

std::vector<Tag> find_protected(std::string_view text) {
  if (!may_have_any(text)) return {};
  const std::vector<Regex::Match> matches = forms().find_all(text);
  const auto group = [&](const Regex::Match& match, Group which) {
    return fold_case(match[which].value_or(ByteRange()).of(text));
  };
  std::set<std::string> ended;
  for (const Regex::Match& match : matches) {
    if (group(match, kSlash) == "/") ended.insert(group(match, kName));
  }
  std::vector<Tag> found;
  for (const Regex::Match& match : matches) {
    Tag tag{Tag::Kind::word, match[0].value()};
    const std::string_view written = tag.bytes.of(text);
    if (match[kTag]) {
      const auto kind = kind_of_tag(written, group(match, kName), ended);
      if (!kind) continue;
      tag.kind = *kind;
      tag.name = '<' + group(match, kName);  // so that it pairs with no tag of a document's own
    } else if (match[kSymbol]) {
      tag.kind = Tag::Kind::empty;
    } else if (match[kLink]) {
      tag.bytes.end = tag.bytes.begin + length_of_link(written);
    } else {
      tag.keeps_order = takes_next_argument(written);
    }
    found.push_back(std::move(tag));
  }
  return found;
}

MarkedText protect(const MarkedText& marked, std::string_view except) {
  MarkedText all{marked.text};
  auto own = marked.tags.begin();
  for (Tag& found : find_protected(marked.text)) {
    const auto [begin, end] = found.bytes;
    if (except.find(found.bytes.of(marked.text)) != std::string_view::npos) continue;
    while (own != marked.tags.end() && own->bytes.end <= begin) all.tags.push_back(*own++);
    const auto past = std::find_if(own, marked.tags.end(),
                                   [&](const Tag& tag) { return tag.bytes.begin >= end; });
    // A link may be written in several elements, and is then several words.
    const bool can_be_split =
        found.kind == Tag::Kind::word &&
        std::all_of(own, past, [](const Tag& tag) { return tag.bytes.empty(); });
    if (own != past && !can_be_split) continue;
    for (; own != past; ++own) {
      found.bytes.end = own->bytes.begin;
      if (!found.bytes.empty()) all.tags.push_back(found);
      found.bytes = {own->bytes.begin, end};
      all.tags.push_back(*own);
    }
    all.tags.push_back(std::move(found));
  }
  all.tags.insert(all.tags.end(), own, marked.tags.end());
  return all;
}

bool is_url_or_address(std::string_view protected_word) {
  return forms().find(protected_word, kLink).has_value();
}

bool stands_for_number(std::string_view placeholder) {
  static const Regex form(
      R"(^%(?:\(\w+\))?[-+#'\d$.*hlLqjzt]*[diuf]$|^\W+n\W*$|^[%${].*(?i:count|num|total|size))");
  return form.find(placeholder).has_value();
}

}  // namespace tolk
