// Pairs from a translation memory: <tu> has a <tuv xml:lang> for each language, with a <seg>.
#include <expat.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>

#include "base/error.h"
#include "corpus/readers/labels.h"
#include "corpus/readers/readers.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// These hold the codes of the original document, such as <b>, and not its text.
bool holds_code(std::string_view element) {
  constexpr std::array<std::string_view, 5> kElements{"bpt", "ept", "it", "ph", "ut"};
  return std::ranges::count(kElements, element) > 0;
}

// By bytes: UTF-8 starts the letters of Europe and the Near East with 0xC3 to 0xDF.
bool needs_space_between(unsigned char last, unsigned char next) {
  const bool ends_word =
      std::isalnum(last) != 0 || last >= 0x80 ||
      std::string_view(".,;:!?").find(static_cast<char>(last)) != std::string::npos;
  return ends_word && (std::isalnum(next) != 0 || (next >= 0xC3 && next <= 0xDF));
}

class TmxReader {
 public:
  TmxReader(TextStream& stream, const Languages& languages, const PairSink& sink)
      : stream_(stream), languages_(languages), sink_(sink) {
    XML_Parser parser = parser_.get();
    if (parser == nullptr) fail("cannot start the XML parser");
    XML_SetUserData(parser, this);
    XML_SetStartElementHandler(parser, handler<&TmxReader::open, const char*, const char**>);
    XML_SetEndElementHandler(parser, handler<&TmxReader::close, const char*>);
    XML_SetCharacterDataHandler(parser, handler<&TmxReader::add_text, const char*, int>);
    XML_SetSkippedEntityHandler(parser, handler<&TmxReader::skip_entity, const char*, int>);
    // Expat itself opens no file. Without this it would leave such an entity out in silence.
    XML_SetExternalEntityRefHandler(parser, [](auto...) -> int { return XML_STATUS_ERROR; });
  }

  void read() {
    std::string text;
    for (bool more = true; more; text.clear()) {
      more = stream_.read(text);
      unparsed_bytes_ += text.size();
      const auto status = XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()),
                                    more ? XML_FALSE : XML_TRUE);
      if (error_) std::rethrow_exception(error_);
      if (status != XML_STATUS_OK) refuse_xml(text);
      if (unparsed_bytes_ > 4 * kMaxLineBytes) refuse_here("a tag or comment is over 4 MiB long");
    }
    if (!has_units_) refuse("{}: has no translation units; is it a TMX file?", stream_.name());
    if (!has_pairs_) refuse_languages();
  }

 private:
  struct Choice {
    int fit = 0;
    std::string label;
    bool has_rival = false;
  };

  // An exception must not pass through Expat, which is C.
  template <auto Method, typename... Arguments>
  static void handler(void* self, Arguments... arguments) {
    auto& reader = *static_cast<TmxReader*>(self);
    if (reader.error_) return;
    try {
      reader.unparsed_bytes_ = 0;
      (reader.*Method)(arguments...);
    } catch (...) {
      reader.error_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  void open(std::string_view element, const char** attributes) {
    if (++depth_ > kMaxNesting) refuse_here(fmt::format("nested over {} deep", kMaxNesting));
    if (segment_depth_ > 0) {
      if (code_depth_ == 0 && holds_code(element)) code_depth_ = depth_;
      after_placeholder_ |= element == "ph";
    } else if (element == "tu") {
      pair_ = {.source = {}, .target = {}, .line = line()};
      chosen_ = {};
    } else if (element == "tuv") {
      fits_ = {};
      for (; *attributes != nullptr; attributes += 2) {
        const std::string_view name = *attributes;
        if (name == "xml:lang" || name == "lang") fits_ = fits_of(label_ = attributes[1]);
      }
    } else if (element == "seg") {
      segment_depth_ = depth_;
      segment_.clear();
    }
  }

  void close(std::string_view element) {
    if (depth_ == code_depth_) code_depth_ = 0;
    if (depth_ == segment_depth_) {
      segment_depth_ = 0;
      // A segment serves one side, which matters from en-US to en-GB.
      const size_t side = fits_[1] > fits_[0] ? 1 : 0;
      Choice& chosen = chosen_.at(side);
      if (fits_.at(side) > chosen.fit) {
        chosen = {.fit = fits_.at(side), .label = label_, .has_rival = false};
        (side == 0 ? pair_.source : pair_.target) = segment_;
      } else if (fits_.at(side) == 1 && chosen.fit == 1) {
        chosen.has_rival |= language_tag(label_) != language_tag(chosen.label);
      }
    } else if (segment_depth_ == 0 && element == "tu") {
      end_unit();
    }
    --depth_;
  }

  void end_unit() {
    // A rival is zh-TW beside zh-CN, when zh is wanted.
    if (!languages_.are_known() || chosen_[0].has_rival || chosen_[1].has_rival) refuse_languages();
    const bool is_complete = chosen_[0].fit > 0 && chosen_[1].fit > 0;
    if (!is_complete) pair_.flaw = Flaw::incomplete;
    has_units_ = true;
    has_pairs_ |= is_complete;
    sink_(std::exchange(pair_, {}));
  }

  void add_text(const char* text, int size) {
    if (segment_depth_ == 0 || code_depth_ > 0 || size == 0) return;
    // A placeholder between two words stands for a break or a picture.
    if (std::exchange(after_placeholder_, false) && !segment_.empty() &&
        needs_space_between(segment_.back(), text[0])) {
      segment_ += ' ';
    }
    segment_.append(text, size);
    if (segment_.size() > kMaxLineBytes) refuse_here("a segment is over 1 MiB long");
  }

  void skip_entity(const char* name, int is_parameter) {
    if (is_parameter == 0) refuse_here(fmt::format("the entity &{}; is not declared here", name));
  }

  std::array<int, 2> fits_of(const std::string& label) {
    constexpr size_t kMostLanguagesKept = 200;
    if (const auto known = labels_.find(label); known != labels_.end()) return known->second;
    const std::array fits{language_match(label, languages_.source),
                          language_match(label, languages_.target)};
    if (labels_.size() < kMostLanguagesKept) labels_[label] = fits;
    return fits;
  }

  int64_t line() const { return static_cast<int64_t>(XML_GetCurrentLineNumber(parser_.get())); }

  [[noreturn]] void refuse_here(std::string_view cause) const {
    refuse("{}:{}: {}; export the memory again", stream_.name(), line(), cause);
  }

  [[noreturn]] void refuse_xml(std::string_view text) const {
    const XML_Error code = XML_GetErrorCode(parser_.get());
    if (code == XML_ERROR_EXTERNAL_ENTITY_HANDLING) refuse_here("external entities are never read");
    // The ends of the text may be parts of characters.
    const size_t first = std::min(text.find('<'), text.size());
    const bool is_utf8 = is_valid_utf8(text.substr(first, text.rfind('<') - first));
    if (code == XML_ERROR_INVALID_TOKEN && !is_utf8) refuse_encoding(stream_.name(), line());
    refuse_here(fmt::format("not valid XML ({})", XML_ErrorString(code)));
  }

  [[noreturn]] void refuse_languages() const {
    std::vector<std::string> found;
    found.reserve(labels_.size());
    for (const auto& [label, fits] : labels_) found.push_back(label);
    refuse("{}: choose two of its languages ({}) with --langs", stream_.name(), list_labels(found));
  }

  TextStream& stream_;
  const Languages& languages_;
  const PairSink& sink_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("UTF-8"),
                                                                  XML_ParserFree};
  std::exception_ptr error_;
  size_t unparsed_bytes_ = 0;
  std::map<std::string, std::array<int, 2>> labels_;
  bool has_units_ = false;
  bool has_pairs_ = false;

  int depth_ = 0;
  int segment_depth_ = 0;  // 0 outside a segment
  int code_depth_ = 0;
  bool after_placeholder_ = false;
  std::string segment_;
  std::array<int, 2> fits_{};  // of this <tuv>, for source and target
  std::string label_;
  std::array<Choice, 2> chosen_;  // in this <tu>
  RawPair pair_;
};

}  // namespace

void read_tmx(TextStream& stream, const Languages& languages, const PairSink& sink) {
  TmxReader(stream, languages, sink).read();
}

}  // namespace tolk
