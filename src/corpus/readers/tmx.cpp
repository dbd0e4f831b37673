// Pairs from a translation memory: <tu> has a <tuv xml:lang> for each language, with a <seg>.
#include <algorithm>
#include <array>
#include <map>
#include <regex>

#include "base/error.h"
#include "corpus/readers/labels.h"
#include "corpus/readers/readers.h"
#include "documents/inline_codes.h"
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

// OmegaT writes a document's tags into the text, as <f0>, </f0> and <x1/>. Elsewhere, <h1> is HTML.
std::string without_omegat_tags(const std::string& text, bool is_from_omegat) {
  if (text.find('<') == std::string::npos) return text;
  static const std::regex tag(R"(</?([a-zA-Z]{1,2}\d{1,4})(/?)>)");
  std::string plain;
  auto rest = text.begin();
  for (std::smatch found; std::regex_search(rest, text.end(), found, tag); rest = found[0].second) {
    plain.append(rest, found[0].first);
    if (!is_from_omegat && found.str(1).starts_with('h')) {
      plain += found.str();
    } else if (found.length(2) > 0 && !plain.empty() && found[0].second != text.end() &&
               needs_space_between(plain.back(), *found[0].second)) {
      plain += ' ';
    }
  }
  return plain.append(rest, text.end());
}

class TmxReader final : XmlReader {
 public:
  TmxReader(TextStream& stream, const Reading& reading, const PairSink& sink)
      : XmlReader(stream.name()), reading_(reading), sink_(sink) {}

  void read(TextStream& stream) {
    parse(stream);
    if (!has_units_) refuse("{}: has no translation units; is it a TMX file?", name());
    if (has_pairs_) return;
    const auto& [source, target] = reading_.languages;
    refuse_languages(fmt::format("no unit has both {} and {}; ", source, target));
  }

 private:
  struct Choice {
    int fit = 0;
    std::string label;
    bool has_rival = false;
    MarkedText segment{};
  };

  struct Placeholder {
    size_t at;  // in the segment
    std::string number;
    std::string original{};
  };

  void open(std::string_view element, Attributes attributes) override {
    if (segment_depth_ > 0) {
      if (code_depth_ == 0 && holds_code(element)) code_depth_ = depth();
      after_placeholder_ |= element == "ph";
      if (element == "ph" && code_depth_ == depth() && !reading_.is_first_version) {
        const std::string number = std::to_string(placeholders_.size() + 1);
        placeholders_.push_back(
            {segment_.size(), attributes["x"].empty() ? number : std::string(attributes["x"])});
        is_in_placeholder_ = true;
      }
    } else if (element == "tu") {
      pair_ = {.source = {}, .target = {}, .line = line()};
      chosen_ = {};
    } else if (element == "tuv") {
      label_ = attributes.language();
      fits_ = label_.empty() ? std::array<int, 2>{} : fits_of(label_);
    } else if (element == "header") {
      is_from_omegat_ = attributes["creationtool"].starts_with("OmegaT");
    } else if (element == "seg") {
      segment_depth_ = depth();
      segment_.clear();
      placeholders_.clear();
    }
  }

  void close(std::string_view element) override {
    if (depth() == code_depth_) {
      code_depth_ = 0;
      is_in_placeholder_ = false;
    }
    if (depth() == segment_depth_) {
      segment_depth_ = 0;
      // A segment serves one side, which matters from en-US to en-GB.
      const size_t side = fits_[1] > fits_[0] ? 1 : 0;
      Choice& chosen = chosen_.at(side);
      if (fits_.at(side) > chosen.fit) {
        chosen = {.fit = fits_.at(side), .label = label_, .segment = with_placeholders()};
      } else if (fits_.at(side) == 1 && chosen.fit == 1) {
        chosen.has_rival |= language_tag(label_) != language_tag(chosen.label);
      }
    } else if (segment_depth_ == 0 && element == "tu") {
      end_unit();
    }
  }

  void end_unit() {
    // A rival is zh-TW beside zh-CN, when zh is wanted.
    if (!reading_.languages.are_known() || chosen_[0].has_rival || chosen_[1].has_rival)
      refuse_languages();
    const bool is_complete = chosen_[0].fit > 0 && chosen_[1].fit > 0;
    for (const size_t side : {0, 1}) {
      const std::string text =
          text_for_training(chosen_.at(side).segment, chosen_.at(1 - side).segment);
      (side == 0 ? pair_.source : pair_.target) =
          reading_.is_first_version ? text : without_omegat_tags(text, is_from_omegat_);
    }
    if (!is_complete) pair_.flaw = Flaw::incomplete;
    has_units_ = true;
    has_pairs_ |= is_complete;
    sink_(std::exchange(pair_, {}));
  }

  // Or a model would learn "Page of".
  MarkedText with_placeholders() const {
    MarkedText marked;
    size_t done = 0;
    for (const auto& [at, number, original] : placeholders_) {
      marked.text.append(segment_, done, at - done);
      done = at;
      append_code(marked, {Tag::Kind::empty, {}}, {"ph", {{{"x", number}}}, original},
                  std::string_view(segment_).substr(at));
    }
    marked.text.append(segment_, done);
    return marked;
  }

  void add_text(std::string_view text) override {
    constexpr size_t kLongestCode = 1000;
    if (is_in_placeholder_ && placeholders_.back().original.size() < kLongestCode)
      placeholders_.back().original += text;
    if (segment_depth_ == 0 || code_depth_ > 0 || text.empty()) return;
    // A placeholder between two words stands for a break or a picture.
    if (std::exchange(after_placeholder_, false) && !segment_.empty() &&
        needs_space_between(segment_.back(), text[0])) {
      segment_ += ' ';
    }
    segment_ += text;
    if (segment_.size() > kMaxLineBytes) refuse_here("a segment is over 1 MiB long");
  }

  std::array<int, 2> fits_of(const std::string& label) {
    constexpr size_t kMostLanguagesKept = 200;
    if (const auto known = labels_.find(label); known != labels_.end()) return known->second;
    const std::array fits{reading_.fit(label, 0), reading_.fit(label, 1)};
    if (labels_.size() < kMostLanguagesKept) labels_[label] = fits;
    return fits;
  }

  [[noreturn]] void refuse_languages(const std::string& cause = "") const {
    std::vector<std::string> found;
    found.reserve(labels_.size());
    for (const auto& [label, fits] : labels_) found.push_back(label);
    refuse("{}: {}choose two of its languages ({}) with --langs", name(), cause,
           list_labels(found));
  }

  const Reading& reading_;
  const PairSink& sink_;
  bool is_from_omegat_ = false;
  std::map<std::string, std::array<int, 2>> labels_;
  bool has_units_ = false;
  bool has_pairs_ = false;

  int segment_depth_ = 0;  // 0 outside a segment
  int code_depth_ = 0;
  bool after_placeholder_ = false;
  bool is_in_placeholder_ = false;
  std::string segment_;
  std::vector<Placeholder> placeholders_;
  std::array<int, 2> fits_{};  // of this <tuv>, for source and target
  std::string label_;
  std::array<Choice, 2> chosen_;  // in this <tu>
  RawPair pair_;
};

}  // namespace

void read_tmx(TextStream& stream, const Reading& reading, const PairSink& sink) {
  TmxReader(stream, reading, sink).read(stream);
}

}  // namespace tolk
