#include "documents/html_tokens.h"

#include <libxml/HTMLparser.h>

#include <memory>

#include "base/error.h"
#include "text/marked_text.h"
#include "text/regex.h"
#include "text/unicode.h"

namespace tolk {
namespace {

const char* chars_of(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

// Runs libxml2's tokenizer, which opens no file and builds no tree.
struct HtmlTokenizer {
  explicit HtmlTokenizer(std::string_view text) : html(text) {
    htmlSAXHandler handler{};
    handler.startElement = [](void* self, const xmlChar* name, const xmlChar** attributes) {
      HtmlToken& token = of(self).add(HtmlToken::Kind::start, chars_of(name));
      for (; attributes != nullptr && *attributes != nullptr; attributes += 2)
        token.attributes.emplace(chars_of(attributes[0]),
                                 attributes[1] != nullptr ? chars_of(attributes[1]) : "");
    };
    handler.endElement = [](void* self, const xmlChar* name) {
      of(self).add(HtmlToken::Kind::end, chars_of(name));
    };
    handler.comment = [](void* self, const xmlChar*) { of(self).add(HtmlToken::Kind::comment); };
    handler.internalSubset = [](void* self, auto...) { of(self).add(HtmlToken::Kind::comment); };
    handler.characters = [](void* self, const xmlChar* part, int size) {
      of(self).decoded.append(chars_of(part), size);
    };
    parser.reset(htmlNewSAXParserCtxt(&handler, this));
    if (!parser) fail("cannot start the HTML parser");
    const char* const bytes = html.data();
    htmlCtxtReadMemory(parser.get(), bytes, static_cast<int>(html.size()), nullptr, "UTF-8",
                       HTML_PARSE_HTML5 | HTML_PARSE_IGNORE_ENC | HTML_PARSE_HUGE |
                           HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING);
    add_text_up_to(html.size());
  }

  static HtmlTokenizer& of(void* self) { return *static_cast<HtmlTokenizer*>(self); }

  size_t done() const { return tokens.empty() ? 0 : tokens.back().bytes.end; }

  void add_text_up_to(size_t end) {
    if (end > done()) tokens.push_back({HtmlToken::Kind::text, {done(), end}});
  }

  size_t begin_of(HtmlToken::Kind kind, size_t end) const {
    // The text of a script may have any tag but its own end.
    if (kind == HtmlToken::Kind::end) return std::clamp(html.rfind("</", end - 1), done(), end);
    size_t at = done();
    for (; (at = html.find('<', at)) < end - 1; ++at) {
      const auto next = static_cast<unsigned char>(html[at + 1]);
      if (kind == HtmlToken::Kind::start ? std::isalpha(next) != 0
                                         : next == '!' || next == '?' || next == '/')
        break;
    }
    return std::min(at, end);
  }

  // libxml2 tells no token's place, but it stands at the end of each when it reports it.
  HtmlToken& add(HtmlToken::Kind kind, std::string name = "") {
    unsigned long consumed = 0;
    xmlCtxtGetInputPosition(parser.get(), 0, nullptr, nullptr, nullptr, &consumed);
    const size_t at = kind == HtmlToken::Kind::start ? consumed : consumed - 1;
    const size_t end = std::min(html.find('>', std::max(at, done())), html.size() - 1) + 1;
    add_text_up_to(begin_of(kind, end));
    return tokens.emplace_back(kind, ByteRange{done(), end}, std::move(name), MarkupAttributes(),
                               kind == HtmlToken::Kind::start && html.substr(at).starts_with("/>"));
  }

  std::string_view html;
  std::unique_ptr<htmlParserCtxt, void (*)(htmlParserCtxt*)> parser{nullptr, htmlFreeParserCtxt};
  std::vector<HtmlToken> tokens;
  std::string decoded;
};

}  // namespace

std::vector<HtmlToken> tokenize_html(std::string_view html) {
  return html.empty() ? std::vector<HtmlToken>() : HtmlTokenizer(html).tokens;
}

std::vector<std::optional<size_t>> find_end_tags(std::span<const HtmlToken> tokens) {
  std::vector<std::optional<size_t>> ends(tokens.size());
  std::map<std::string_view, std::vector<size_t>> open;
  for (size_t i = 0; i < tokens.size(); ++i) {
    std::vector<size_t>& alike = open[tokens[i].name];
    if (tokens[i].kind == HtmlToken::Kind::start && !tokens[i].is_self_closing) alike.push_back(i);
    if (tokens[i].kind != HtmlToken::Kind::end || alike.empty()) continue;
    ends[alike.back()] = i;
    alike.pop_back();
  }
  return ends;
}

std::string decode_reference(std::string_view reference) {
  return HtmlTokenizer(reference).decoded;
}

std::optional<ByteRange> find_attribute(std::string_view start_tag, std::string_view name) {
  static const Regex attribute(R"(([^\s/>=]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?)");
  for (const Regex::Match& match : attribute.find_all(start_tag)) {
    if (match[2] && fold_case(match[1].value().of(start_tag)) == fold_case(name)) return match[2];
  }
  return std::nullopt;
}

std::string quote_attribute(std::string_view value) {
  return '"' + replace_all(escape_markup(value), "\"", "&quot;") + '"';
}

std::string with_attribute(std::string start_tag, std::string_view name, std::string_view value) {
  if (const auto old = find_attribute(start_tag, name))
    return start_tag.replace(old->begin, old->size(), quote_attribute(value));
  return start_tag.insert(start_tag.find_last_not_of("/> \t\r\n") + 1,
                          fmt::format(" {}={}", name, quote_attribute(value)));
}

}  // namespace tolk
