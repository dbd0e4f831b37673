// A page's segments are its runs of text and inline elements, and some attributes.
#include <algorithm>
#include <set>

#include "base/error.h"
#include "documents/document.h"
#include "documents/fragment.h"
#include "text/edits.h"
#include "text/regex.h"

namespace tolk {
namespace {

constexpr size_t kDeepestHtml = 512;  // as in browsers

// Whether `next` ends an element that may do without its end tag.
bool is_ended_by(std::string_view open, std::string_view next) {
  static const std::map<std::string_view, std::set<std::string_view>> enders{
      {"li", {"li"}},
      {"dt", {"dt", "dd"}},
      {"dd", {"dt", "dd"}},
      {"tr", {"tr"}},
      {"td", {"td", "th", "tr"}},
      {"th", {"td", "th", "tr"}},
      {"head", {"body"}},
      {"option", {"option", "optgroup"}}};
  const auto found = enders.find(open);
  return open == "p" ? is_block(next) : found != enders.end() && found->second.contains(next);
}

std::vector<std::string> text_attributes(const HtmlToken& start) {
  std::vector<std::string> names{"alt", "title", "placeholder", "aria-label"};
  const std::string type = fold_case(start.attributes("type"));
  if (start.name == "input" && (type == "submit" || type == "button" || type == "reset"))
    names.emplace_back("value");
  if (start.name == "option" || start.name == "optgroup") names.emplace_back("label");
  if (start.name == "meta" && fold_case(start.attributes("name")) == "description")
    names.emplace_back("content");
  return names;
}

// Where a segment lies in the file.
struct HtmlPlace {
  ByteRange bytes;
  bool is_attribute;
};

class HtmlPage {
 public:
  explicit HtmlPage(const DocumentFile& file)
      : file_(file), tokens_(tokenize_html(file.text)), lines_(file.text) {
    const auto end_tags = find_end_tags(tokens_);
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const HtmlToken& token = tokens_[i];
      const bool was_translated = is_translated();
      // An inline element that is left alone is a word of the sentence around it.
      if (const auto end = end_tags[i];
          end && was_translated && !is_block(token.name) && is_left_alone(token)) {
        i = *end;
        continue;
      }
      if (token.kind == HtmlToken::Kind::start) open(token);
      if (token.kind == HtmlToken::Kind::end) close(token.name);
      if (is_block(token.name) || is_translated() != was_translated) end_run(i, was_translated);
    }
    end_run(tokens_.size(), is_translated());
  }

  std::string write(std::span<const TargetSegment> targets, const std::string& new_language) const {
    std::vector<Edit> in_tags = declarations(new_language);
    for (size_t i = 0; i < places_.size(); ++i) {
      if (places_[i].is_attribute)
        in_tags.push_back({places_[i].bytes, quote_attribute(targets[i].text)});
    }
    const auto begin_of = [](const Edit& edit) { return edit.bytes.begin; };
    std::ranges::sort(in_tags, {}, begin_of);
    std::vector<bool> has_moved(in_tags.size());
    std::vector<Edit> edits;
    for (size_t i = 0; i < places_.size(); ++i) {
      if (places_[i].is_attribute) continue;
      MarkedText target = targets[i];
      for (Tag& tag : target.tags) {
        std::vector<Edit> own;
        for (auto edit = std::ranges::lower_bound(in_tags, tag.in_file.begin, {}, begin_of);
             edit != in_tags.end() && edit->bytes.end <= tag.in_file.end; ++edit) {
          const size_t begin = edit->bytes.begin - tag.in_file.begin;
          own.push_back({{begin, begin + edit->bytes.size()}, edit->text});
          has_moved[edit - in_tags.begin()] = true;
        }
        tag.code = apply_edits(tag.code, std::move(own));
      }
      edits.push_back({places_[i].bytes, target.write(escape_markup)});
    }
    for (size_t i = 0; i < in_tags.size(); ++i) {
      if (!has_moved[i]) edits.push_back(std::move(in_tags[i]));
    }
    return apply_edits(file_.text, std::move(edits));
  }

  std::vector<SourceSegment> segments;
  std::string language;

 private:
  struct Element {
    std::string_view name;
    bool is_translated;
  };

  bool is_translated() const { return open_.empty() || open_.back().is_translated; }

  std::optional<ByteRange> value_of(const HtmlToken& start, std::string_view attribute) const {
    if (!start.attributes.contains(attribute)) return std::nullopt;
    const auto found = find_attribute(start.bytes.of(file_.text), attribute);
    if (!found) return std::nullopt;
    return ByteRange{start.bytes.begin + found->begin, start.bytes.begin + found->end};
  }

  void open(const HtmlToken& start) {
    // Inline elements that were left open end with their block.
    for (size_t depth = open_.size(); depth > 0 && is_block(start.name); --depth) {
      const std::string_view name = open_[depth - 1].name;
      if (is_ended_by(name, start.name)) {
        open_.resize(depth - 1);
      } else if (is_block(name)) {
        break;
      }
    }
    const bool is_wanted = fold_case(start.attributes("translate")) == "yes";
    const bool is_own = (is_wanted || is_translated()) && !is_left_alone(start);
    if (language.empty() && (start.name == "html" || start.name == "body"))
      language = start.attributes("lang");
    for (const std::string& name : text_attributes(start)) {
      const auto bytes = value_of(start, name);
      const bool is_prompt =
          start.name == "textarea" && is_translated() && !start.attributes.contains("translate");
      if (!(is_own || is_prompt) || !bytes || !has_letters(start.attributes(name))) continue;
      add({std::string(start.attributes(name))}, {*bytes, true});
    }
    if (is_own) translated_starts_.push_back(&start);
    if (start.is_self_closing || is_void(start.name)) return;
    if (open_.size() == kDeepestHtml) {
      refuse("{}:{}: elements are nested over {} deep; are end tags missing?", file_.name,
             lines_.line_at(start.bytes.begin), kDeepestHtml);
    }
    open_.push_back({start.name, is_own});
  }

  void close(std::string_view name) {
    const auto found = std::ranges::find(open_.rbegin(), open_.rend(), name, &Element::name);
    if (found != open_.rend()) open_.erase(std::prev(found.base()), open_.end());
  }

  bool has_letters_in(const HtmlToken& token) const {
    const std::string_view text =
        token.kind == HtmlToken::Kind::text ? token.bytes.of(file_.text) : "";
    if (text.find('&') == std::string_view::npos) return has_letters(text);
    return has_letters(decode_reference(replace_all(std::string(text), "<", " ")));
  }

  // The links of a menu, or the labels of a form, are no sentence.
  void end_run(size_t end, bool is_wanted) {
    const std::span<const HtmlToken> run = std::span(tokens_).subspan(run_, end - run_);
    run_ = end + 1;
    if (!is_wanted) return;
    const auto end_tags = find_end_tags(run);
    std::vector<size_t> starts{0};
    std::string_view open;  // the outer one, if a label has a link in it
    for (size_t i = 0; i < run.size(); ++i) {
      if (open.empty() && has_letters_in(run[i])) return add_run(run);
      if (is_left_alone(run[i])) {
        i = end_tags[i].value_or(i);
      } else if (open.empty() ? run[i].name == "a" || run[i].name == "label"
                              : run[i].name == open) {
        open = run[i].kind == HtmlToken::Kind::start ? std::string_view(run[i].name) : "";
        starts.push_back(open.empty() ? i + 1 : i);
      }
    }
    starts.push_back(run.size());
    for (size_t i = 1; i < starts.size(); ++i)
      add_run(run.subspan(starts[i - 1], starts[i] - starts[i - 1]));
  }

  void add_run(std::span<const HtmlToken> run) {
    if (std::ranges::none_of(run, [&](const HtmlToken& token) { return has_letters_in(token); }))
      return;
    constexpr const char* kSpaces = " \t\r\n\f";
    const ByteRange bytes{file_.text.find_first_not_of(kSpaces, run.front().bytes.begin),
                          file_.text.find_last_not_of(kSpaces, run.back().bytes.end - 1) + 1};
    std::vector<HtmlToken> trimmed(run.begin(), run.end());
    trimmed.front().bytes.begin = bytes.begin;
    trimmed.back().bytes.end = bytes.end;
    MarkedText marked = read_fragment(file_.text, trimmed);
    if (has_letters(marked.running_text())) add(std::move(marked), {bytes, false});
  }

  void add(MarkedText marked, HtmlPlace place) {
    segments.push_back({std::move(marked), lines_.line_at(place.bytes.begin)});
    places_.push_back(place);
  }

  // The language, wherever it was the page's own, and the encoding.
  std::vector<Edit> declarations(const std::string& target) const {
    std::vector<Edit> edits;
    for (const HtmlToken* start : translated_starts_) {
      const bool is_root = start->name == "html";
      for (const char* name : {"lang", "xml:lang"}) {
        const auto bytes = value_of(*start, name);
        if (bytes && !target.empty() &&
            (is_root || language_match(start->attributes(name), language) > 0))
          edits.push_back({*bytes, quote_attribute(target)});
      }
      if (!is_root || target.empty()) continue;
      std::string added =
          start->attributes.contains("lang") ? "" : " lang=" + quote_attribute(target);
      const std::string direction = is_right_to_left(target) ? "rtl" : "ltr";
      if (const auto bytes = value_of(*start, "dir")) {
        if (is_right_to_left(target) != is_right_to_left(language))
          edits.push_back({*bytes, quote_attribute(direction)});
      } else if (direction == "rtl") {
        added += " dir=\"rtl\"";
      }
      const size_t after_name = start->bytes.begin + 1 + start->name.size();
      edits.push_back({{after_name, after_name}, added});
    }
    static const Regex encoding(
        R"((?i)^<(?:\?xml[^>]*?encoding|meta[^>]*?\bcharset)\s*=\s*["']?([-\w]+))");
    for (const HtmlToken& token : tokens_) {
      const bool may_declare =
          token.name == "meta" ? !token.attributes.contains("name") : &token == tokens_.data();
      const auto found = may_declare ? encoding.find(token.bytes.of(file_.text), 1) : std::nullopt;
      if (!found || token.kind == HtmlToken::Kind::text) continue;
      const ByteRange bytes{token.bytes.begin + found->begin, token.bytes.begin + found->end};
      if (const auto name = file_.new_encoding(bytes)) edits.push_back({bytes, *name});
    }
    return edits;
  }

  const DocumentFile& file_;
  std::vector<HtmlToken> tokens_;
  LineCounter lines_;
  std::vector<Element> open_;
  std::vector<const HtmlToken*> translated_starts_;
  size_t run_ = 0;                 // its first token
  std::vector<HtmlPlace> places_;  // of each segment
};

}  // namespace

Document read_html(const DocumentFile& file) {
  const auto page = std::make_shared<HtmlPage>(file);
  return {std::move(page->segments), {page->language, ""}, std::bind_front(&HtmlPage::write, page)};
}

}  // namespace tolk
