#include "documents/xml_reader.h"

#include <expat.h>

#include <charconv>

#include "base/error.h"
#include "text/lines.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr size_t kLongestReference = 12;

bool is_forbidden_in_xml(unsigned code) {
  return code < ' ' && code != '\t' && code != '\n' && code != '\r';
}

// By as many spaces, so that offsets stay.
void replace_control_characters(std::string& text) {
  for (char& byte : text) {
    if (is_forbidden_in_xml(static_cast<unsigned char>(byte))) byte = ' ';
  }
  for (size_t at = 0; (at = text.find("&#", at)) != std::string::npos; ++at) {
    const bool is_hex = text[at + 2] == 'x';
    const char* const digits = text.data() + at + (is_hex ? 3 : 2);
    unsigned code = 0;
    const auto [end, error] =
        std::from_chars(digits, text.data() + text.size(), code, is_hex ? 16 : 10);
    if (error == std::errc() && *end == ';' && is_forbidden_in_xml(code)) {
      std::fill_n(text.data() + at, end + 1 - (text.data() + at), ' ');
    }
  }
}

}  // namespace

std::string_view XmlReader::Attributes::operator[](std::string_view name) const {
  for (const char** one = names_and_values; *one != nullptr; one += 2) {
    if (name == *one) return one[1];
  }
  return {};
}

std::string_view XmlReader::Attributes::language() const {
  const std::string_view standard = (*this)["xml:lang"];
  return standard.empty() ? (*this)["lang"] : standard;
}

// An exception must not pass through Expat, which is C.
void XmlReader::handle(void* self, const auto& action) {
  auto& reader = *static_cast<XmlReader*>(self);
  if (reader.error_) return;
  try {
    reader.unparsed_bytes_ = 0;
    action(reader);
  } catch (...) {
    reader.error_ = std::current_exception();
    XML_StopParser(reader.parser_.get(), XML_FALSE);
  }
}

XmlReader::XmlReader(fs::path name)
    : name_(std::move(name)), parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
  XML_Parser parser = parser_.get();
  if (parser == nullptr) fail("cannot start the XML parser");
  XML_SetUserData(parser, this);
  XML_SetStartElementHandler(parser, [](void* self, const char* element, const char** attributes) {
    handle(self, [&](XmlReader& reader) {
      if (++reader.depth_ > kMaxNesting)
        reader.refuse_here(fmt::format("nested over {} deep", kMaxNesting));
      reader.open(element, {attributes});
    });
  });
  XML_SetEndElementHandler(parser, [](void* self, const char* element) {
    handle(self, [&](XmlReader& reader) {
      reader.close(element);
      --reader.depth_;
    });
  });
  XML_SetCharacterDataHandler(parser, [](void* self, const char* text, int size) {
    handle(self, [&](XmlReader& reader) { reader.add_text({text, static_cast<size_t>(size)}); });
  });
  XML_SetSkippedEntityHandler(parser, [](void* self, const char* entity, int is_parameter) {
    handle(self, [&](const XmlReader& reader) {
      if (is_parameter == 0)
        reader.refuse_here(fmt::format("the entity &{}; is not declared here", entity));
    });
  });
  // Expat itself opens no file. Without this it would leave such an entity out in silence.
  XML_SetExternalEntityRefHandler(parser, [](auto...) -> int { return XML_STATUS_ERROR; });
}

void XmlReader::parse(TextStream& stream) {
  std::string text;
  for (bool more = true; more;) {
    more = stream.read(text);
    replace_control_characters(text);
    // A reference may go on in the next chunk.
    const size_t tail = text.size() - std::min(text.size(), kLongestReference);
    const size_t size = more ? std::min(text.find('&', tail), text.size()) : text.size();
    unparsed_bytes_ += size;
    parse_chunk(std::string_view(text).substr(0, size), !more);
    if (unparsed_bytes_ > 4 * kMaxLineBytes) refuse_here("a tag or comment is over 4 MiB long");
    text.erase(0, size);
  }
}

void XmlReader::parse(std::string_view whole) {
  std::string text(whole);
  replace_control_characters(text);
  parse_chunk(text, true);
}

void XmlReader::parse_chunk(std::string_view text, bool is_last) {
  const char* const first = text.data();
  const auto status = XML_Parse(parser_.get(), first, static_cast<int>(text.size()),
                                is_last ? XML_TRUE : XML_FALSE);
  if (error_) std::rethrow_exception(error_);
  if (status != XML_STATUS_OK) refuse_xml(text);
}

ByteRange XmlReader::bytes() const {
  const auto begin = static_cast<size_t>(XML_GetCurrentByteIndex(parser_.get()));
  return {begin, begin + XML_GetCurrentByteCount(parser_.get())};
}

int64_t XmlReader::line() const {
  return static_cast<int64_t>(XML_GetCurrentLineNumber(parser_.get()));
}

void XmlReader::refuse_here(std::string_view cause) const {
  refuse("{}:{}: {}; export the file again", name(), line(), cause);
}

void XmlReader::refuse_xml(std::string_view text) const {
  const XML_Error code = XML_GetErrorCode(parser_.get());
  if (code == XML_ERROR_EXTERNAL_ENTITY_HANDLING) refuse_here("external entities are never read");
  // The ends of the text may be parts of characters.
  const size_t first = std::min(text.find('<'), text.size());
  const bool is_utf8 = is_valid_utf8(text.substr(first, text.rfind('<') - first));
  if (code == XML_ERROR_INVALID_TOKEN && !is_utf8) refuse_encoding(name_, line());
  refuse_here(fmt::format("not valid XML ({})", XML_ErrorString(code)));
}

}  // namespace tolk
