#include "documents/fragment.h"

#include <set>

#include "documents/inline_codes.h"
#include "text/regex.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using TokenKind = HtmlToken::Kind;

class FragmentReader {
 public:
  FragmentReader(std::string_view html, std::span<const HtmlToken> tokens)
      : html_(html), tokens_(tokens), ends_(find_end_tags(tokens)) {}

  MarkedText read() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].kind == TokenKind::text) {
        add_text(tokens_[i].bytes.of(html_));
      } else {
        i = add_markup(i);
      }
    }
    return std::move(marked_);
  }

 private:
  // HTML's line breaks are spaces. Those that lie between sentences can stay as they are.
  void add_text(std::string_view text) {
    static const Regex special(R"((&#?\w{1,32}+;?)|(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*+)");
    size_t done = 0;
    for (const Regex::Match& match : special.find_all(text)) {
      const ByteRange bytes = match[0].value();
      marked_.text += ByteRange{done, bytes.begin}.of(text);
      done = bytes.end;
      const std::string written(bytes.of(text));
      if (match[1]) {
        add_reference(written);
      } else if (marked_.text.empty() ||
                 std::string_view(" .!?:").find(marked_.text.back()) != std::string_view::npos) {
        marked_.append({Tag::Kind::space, {}, written}, " ");
      } else {
        marked_.text += ' ';
      }
    }
    marked_.text += text.substr(done);
  }

  void add_reference(const std::string& reference) {
    const std::string decoded = decode_reference(reference);
    if (decoded.size() > 1 && decoded.ends_with(';'))  // an entity of some DTD
      return marked_.append({Tag::Kind::word, {}, reference}, reference);
    marked_.text += decoded;
  }

  std::string_view text_after(size_t token) {
    next_text_ = std::max(next_text_, token + 1);
    while (next_text_ < tokens_.size() && tokens_[next_text_].kind != TokenKind::text) ++next_text_;
    return next_text_ < tokens_.size() ? tokens_[next_text_].bytes.of(html_) : "";
  }

  std::string text_between(size_t first, size_t last) const {
    std::string text;
    for (size_t i = first; i < last; ++i) {
      if (tokens_[i].kind == TokenKind::text) text += tokens_[i].bytes.of(html_);
    }
    return text.empty() ? text : normalize(decode_reference(text));
  }

  // Returns the last token that it took.
  size_t add_markup(size_t first) {
    const HtmlToken& token = tokens_[first];
    const bool is_start = token.kind == TokenKind::start;
    // <em> is HTML's too.
    const bool is_code =
        is_start && is_inline_code(token.name) &&
        (token.is_self_closing || (ends_[first] && token.name.size() > 1 && token.name != "em"));
    const bool is_whole = is_code || (is_start && is_left_alone(token));
    const size_t last = is_whole ? ends_[first].value_or(first) : first;
    const ByteRange bytes{token.bytes.begin, tokens_[last].bytes.end};
    Tag tag{.kind = Tag::Kind::empty,
            .bytes = {},
            .code = std::string(bytes.of(html_)),
            .name = token.name,
            .in_file = bytes};
    const std::string content = text_between(first, last);
    if (is_code) {
      append_code(marked_, std::move(tag), {token.name, token.attributes, content},
                  text_after(last));
    } else if (is_block(token.name)) {
      tag.kind = Tag::Kind::sentence_break;
      tag.keeps_order = true;
      marked_.append(std::move(tag), " ");
    } else if (token.name == "br") {
      marked_.append_line_break(std::move(tag), text_after(last));
    } else if (token.kind == TokenKind::comment || token.name == "wbr" || token.name == "script" ||
               token.name == "style") {
      marked_.append(std::move(tag));
    } else if (!content.empty()) {
      tag.kind = Tag::Kind::word;
      marked_.append(std::move(tag), content);
    } else if (last > first || token.is_self_closing || is_void(token.name)) {
      marked_.append_placeholder(std::move(tag), text_after(last));
    } else {
      tag.kind = is_start ? Tag::Kind::start : Tag::Kind::end;
      marked_.append(std::move(tag));
    }
    return last;
  }

  std::string_view html_;
  std::span<const HtmlToken> tokens_;
  std::vector<std::optional<size_t>> ends_;
  size_t next_text_ = 0;
  MarkedText marked_;
};

}  // namespace

MarkedText read_fragment(std::string_view markup) {
  return read_fragment(markup, tokenize_html(markup));
}

MarkedText read_fragment(std::string_view html, std::span<const HtmlToken> tokens) {
  return FragmentReader(html, tokens).read();
}

bool is_block(std::string_view element) {
  // clang-format off
  static const std::set<std::string_view> blocks{
      "address", "article", "aside", "audio", "base", "blockquote", "body", "button", "canvas",
      "caption", "center", "col", "colgroup", "datalist", "dd", "desc", "details", "dialog", "dir", "div",
      "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "frame", "frameset", "h1",
      "h2", "h3", "h4", "h5", "h6", "head", "header", "hgroup", "hr", "html", "iframe", "legend",
      "li", "link", "main", "menu", "meta", "nav", "noembed", "noframes", "noscript", "object", "ol",
      "optgroup", "option", "p", "plaintext", "pre", "search", "section", "select", "summary", "table",
      "tbody", "td", "template", "textarea", "tfoot", "th", "thead", "title", "tr", "ul", "video", "xmp"};
  // clang-format on
  return blocks.contains(element);
}

bool is_void(std::string_view element) {
  static const std::set<std::string_view> voids{"area",  "base",  "br",     "col",   "embed",
                                                "frame", "hr",    "img",    "input", "link",
                                                "meta",  "param", "source", "track", "wbr"};
  return voids.contains(element);
}

bool is_left_alone(const HtmlToken& start) {
  static const std::set<std::string_view> code{
      "script", "style", "code", "kbd",      "samp",   "var",     "tt",       "pre",
      "math",   "svg",   "xmp",  "textarea", "iframe", "noembed", "noframes", "plaintext"};
  static const Regex marker(R"((?<!\S)notranslate(?!\S))");
  const std::string translate = fold_case(start.attributes("translate"));
  if (translate == "yes" && start.name != "script" && start.name != "style") return false;
  return translate == "no" || code.contains(start.name) ||
         start.attributes("mtype") == "protected" || marker.find(start.attributes("class"));
}

}  // namespace tolk
