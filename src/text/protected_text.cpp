#include "text/protected_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "text/regex.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Letters and digits of the scripts that have spaces.
constexpr std::string_view kWord = R"([\w&&[^\p{lb=ID}\p{lb=CJ}\p{lb=SA}]])";

std::string link_pattern() {
  // Chinese may follow a URL with no space, and counts as a part of it only right after / or =.
  const std::string rest =
      fmt::format(R"((?:[/=][\w--{0}]*+|{0}|\{{\w++\}}|[!#-.:;?@\[-`|~])++)", kWord);
  return fmt::format(
      R"((?<![-A-Za-z0-9])(?:(?i:[a-z][-+a-z0-9]{{1,15}}://|www\.|mailto:){1})"
      R"(|@?[-+.%'{0}]{{1,64}}+@[-{0}]{{1,63}}+(?:\.[-{0}]{{1,63}}+){{1,8}})"
      R"(|(?:[-{0}]{{1,63}}+\.){{1,8}}(?:com|org|net|edu|gov|io|COM|ORG)(?:\.[a-z]{{2}})?)"
      R"((?![A-Za-z0-9])(?:(?=/|:\d){1})?))",
      kWord, rest);
}

// printf's, without a number or a name, which take their arguments in order.
constexpr std::string_view kDirective =
    R"([-+#0']{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh|ll|[hlLqjzt])?[diouxXeEfFgGcspr@])";

// <W> is kWord, and <D> is kDirective.
constexpr auto kPlaceholders = std::to_array<std::string_view>({
    // {{ name }}, {% if %} and { $name }
    R"(\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}|\{ [-$][^{}]{1,80}\})",
    // {0}, ${name} and {0:%Y %m}
    R"([$%#]?\{(?:[^{}\s]{0,80}|\w{1,40}[,:!][^{}]{1,40})\})",
    // $(ARG1) and $name$
    R"(\$\(\w{1,80}\)|(?<![a-z])\$[A-Za-z_][A-Za-z0-9_]*+\$?)",
    // $1, but not money
    R"(\$[1-9](?![.,]?\d|\s?(?:[bm]illion|trillion|bn|[mkMK])\b))",
    // %1$s, %(name)s, %#@files@ and %1
    R"(%%|%(?:\d{1,2}\$|\(\w{1,80}\)|<\w{1,80}>)<D>|%#@\w{1,80}@|%L?\d{1,2}+(?!\d|[.\d]*+[dfisux]))",
    // %NAME, %name% and %s, but not 5%ig
    R"((?<!(?<![%$]\d?)\d)%(?:(?:[A-Z][A-Z0-9_]++|[a-z_][A-Za-z0-9_]{3,}+)(?:%(?![\w%]))?|<D>|[A-Za-z]++))",
    // 25%s
    R"(%[sd](?!<W>|['’]))",
    // @user and #tag
    R"((?<![<W>\&])[@#]<W>++)",
    // &amp;, but not the references that spell words
    R"(&(?!apos|quot|nbsp|[A-Za-z](?:uml|acute|grave|circ)|szlig|#)[A-Za-z]{2,30};)",
    // --all and -a,
    R"((?<!\S)(?:--[a-z][-a-z0-9]++|-[A-Za-z](?=,)))",
    // [ProductName]
    R"(\[(?:[A-Z]++_[A-Z_]++|[A-Z][a-z]++[A-Z][A-Za-z]*+)\])",
    // Paths
    R"((?<![<W>.])[A-Z]:(?:\\[-.<W>]{0,80}<W>)++|(?<![<W>/.)])~?(?:/[-.<W>]{0,80}<W>){2,}+/?)",
});

// What lies around the branches of ICU's "{n, plural, one {a dog} other {# dogs}}".
constexpr std::string_view kFirstBranch =
    R"(\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,\s*+(?:offset:\d++\s*+)?[-=\w]++\s*+\{)";
constexpr std::string_view kLaterBranch = R"(\}\s*+(?:[-=\w]++\s*+\{|\}))";

constexpr std::string_view kEmoji =
    R"((?=[\p{Extended_Pictographic}\p{Regional_Indicator}--[©®™]]|[0-9#*]\uFE0F?\u20E3)\X)";

enum Group : size_t { kBranch = 1, kTag, kSlash, kName, kSymbol, kLink, kEscape };

Regex all_forms(bool has_branches) {
  const std::string placeholders =
      replace_all(replace_all(fmt::format("{}", fmt::join(kPlaceholders, "|")), "<W>", kWord),
                  "<D>", kDirective);
  // Phrase writes its tags as {1> and <1}, and subtitles have {\an8}.
  constexpr std::string_view kTags =
      R"((<(/?)([A-Za-z][-\w:]{0,40}+|\d\d?)(?:\s[^<>]{0,2000}+|/)?>|\{\w{1,3}>|<\w{1,3}\}))";
  return Regex(fmt::format(
      R"(({0})|{1}|({2}(?: ?{2})*+|\{{\\[^{{}}]{{1,200}}\}}|<!--[^>]{{0,500}}-->)|({3})|(\\n)|{4}{5})",
      has_branches ? fmt::format("{}|{}", kFirstBranch, kLaterBranch) : "(?!)", kTags, kEmoji,
      link_pattern(), placeholders, has_branches ? "|#" : ""));
}

const Regex& forms_for(std::string_view text) {
  static const Regex first_branch{std::string(kFirstBranch)};
  static const Regex usual = all_forms(false);
  if (text.find('{') == std::string_view::npos || !first_branch.find(text)) return usual;
  static const Regex with_branches = all_forms(true);
  return with_branches;
}

// Most lines have none of what the forms need, and this is many times as fast.
bool may_have_any(std::string_view text) {
  if (text.find_first_of("%${@#<&/\\[:\xEF\xF0") != std::string_view::npos) return true;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    const auto next = static_cast<unsigned char>(text[at + 1]);
    const bool is_symbol = text[at] == '\xE2' && next != 0x80;
    const bool is_option = text[at] == '-' && next != ' ' && (at == 0 || text[at - 1] <= ' ');
    if (is_symbol || is_option || (text[at] == '.' && std::isalnum(next) != 0)) return true;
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

// Nothing for words in angle brackets, as in <None> or "x<y and y>z".
std::optional<Tag::Kind> kind_of_tag(std::string_view code, const std::string& name,
                                     const std::set<std::string>& ended) {
  static const std::set<std::string_view> breaks{"br", "hr", "p",  "li", "ul", "ol", "div",
                                                 "td", "tr", "h1", "h2", "h3", "h4"};
  static const std::set<std::string_view> styles{"b", "i", "u"};
  const bool has_value = code.find('=') != std::string_view::npos;
  if (code.starts_with('{')) return Tag::Kind::start;
  if (code.ends_with('}')) return Tag::Kind::end;
  if (!has_value && code.size() > name.size() + std::string_view("< />").size())
    return std::nullopt;
  if (breaks.contains(name)) return Tag::Kind::sentence_break;
  if (code.starts_with("</")) return Tag::Kind::end;
  if (code.ends_with("/>") || name == "img") return Tag::Kind::empty;
  if (ended.contains(name) || styles.contains(name) || has_value) return Tag::Kind::start;
  return std::nullopt;
}

bool takes_next_argument(std::string_view placeholder) {
  static const Regex form(fmt::format(R"(^(?:%{}|\{{(?:[:!].*)?\}})$)", kDirective));
  return form.find(placeholder).has_value();
}

// A tag inside a word has no place in its translation. So CO<sub>2</sub> is kept whole, and the
// footnote of study<sup>1</sup> is taken off.
std::vector<Tag> find_formulas(const MarkedText& marked) {
  const auto is_inside = [&](const Tag& tag) {
    const std::string_view text = marked.text;
    const char32_t before = last_character(text.substr(0, tag.bytes.begin));
    const char32_t after = first_character(text.substr(tag.bytes.end));
    const auto is_digit = [](char32_t sign) { return sign >= '0' && sign <= '9'; };
    return tag.bytes.empty() && joins_word(before) && joins_word(after) &&
           is_digit(before) != is_digit(after);
  };
  std::vector<size_t> seams;
  for (const Tag& tag : marked.tags) {
    if (is_inside(tag)) seams.push_back(tag.bytes.begin);
  }
  if (seams.empty()) return {};
  static const Regex word(
      R"(\b(?:((?:\d{1,9}+|\p{Ll}{1,2}+(?!\p{L})|\p{Lu}\p{Ll}?+(?!\p{Ll})){2,20}+)|\p{L}{3,}+(\d{1,3}+))\b)");
  std::vector<Tag> found;
  for (const Regex::Match& match : word.find_all(marked.text)) {
    const ByteRange whole = match[0].value();
    const auto seam = std::ranges::upper_bound(seams, whole.begin);
    if (seam == seams.end() || *seam >= whole.end) continue;
    found.push_back({match[1] ? Tag::Kind::word : Tag::Kind::empty, match[2].value_or(whole)});
  }
  return found;
}

// What joins placeholders, as in %d.%d or {h}:{m}, is a part of their format.
std::vector<Tag> find_connectors(const MarkedText& marked) {
  std::vector<Tag> found;
  for (size_t i = 1; i < marked.tags.size(); ++i) {
    const ByteRange gap{marked.tags[i - 1].bytes.end, marked.tags[i].bytes.begin};
    if (marked.tags[i - 1].kind == Tag::Kind::word && marked.tags[i].kind == Tag::Kind::word &&
        !gap.empty() && gap.size() <= 3 &&
        gap.of(marked.text).find_first_not_of(".,:/\\-_=|@x") == std::string_view::npos)
      found.push_back({Tag::Kind::word, gap});
  }
  return found;
}

// Without any of `more` that overlaps a tag of its own.
MarkedText with_tags(const MarkedText& marked, std::vector<Tag> more) {
  MarkedText all{marked.text};
  auto own = marked.tags.begin();
  for (Tag& found : more) {
    const auto [begin, end] = found.bytes;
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

}  // namespace

std::vector<Tag> find_protected(std::string_view text) {
  if (!may_have_any(text)) return {};
  const std::vector<Regex::Match> matches = forms_for(text).find_all(text);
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
    if (match[kBranch]) {
      tag.kind = Tag::Kind::sentence_break;
      tag.keeps_order = true;
    } else if (match[kTag]) {
      const auto kind = kind_of_tag(written, group(match, kName), ended);
      for (Tag& inner : kind ? std::vector<Tag>() : find_protected(written.substr(1))) {
        inner.bytes = {tag.bytes.begin + 1 + inner.bytes.begin,
                       tag.bytes.begin + 1 + inner.bytes.end};
        found.push_back(std::move(inner));
      }
      if (!kind) continue;
      tag.kind = *kind;
      tag.name = '<' + group(match, kName);  // so that it pairs with no tag of a document's own
    } else if (match[kSymbol]) {
      tag.kind = Tag::Kind::empty;
    } else if (match[kEscape]) {
      tag.kind = Tag::Kind::space;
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
  std::vector<Tag> found = find_protected(marked.text);
  std::erase_if(found, [&](const Tag& tag) {
    return except.find(tag.bytes.of(marked.text)) != std::string_view::npos;
  });
  MarkedText all = with_tags(marked, std::move(found));
  all = with_tags(all, find_formulas(all));
  return with_tags(all, find_connectors(all));
}

bool is_url_or_address(std::string_view protected_word) {
  return forms_for("").find(protected_word, kLink).has_value();
}

bool stands_for_number(std::string_view placeholder) {
  static const Regex form(
      R"(^%(?:\(\w+\))?[-+#'\d$.*hlLqjzt]*[diuf]$|^\W+n\W*$|^[%${].*(?i:count|num|total|size))");
  return form.find(placeholder).has_value();
}

}  // namespace tolk
