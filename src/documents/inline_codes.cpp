#include "documents/inline_codes.h"

#include <fmt/format.h>

#include <set>

#include "text/edits.h"
#include "text/protected_text.h"
#include "text/regex.h"

namespace tolk {
namespace {

std::string_view first_given(const MarkupAttributes& attributes,
                             std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (!attributes(name).empty()) return attributes(name);
  }
  return {};
}

bool is_one_placeholder(std::string_view text) {
  const std::vector<Tag> found = find_protected(text);
  return found.size() == 1 && found[0].kind == Tag::Kind::word &&
         found[0].bytes.size() == text.size();
}

}  // namespace

bool is_inline_code(std::string_view element) {
  static const std::set<std::string_view> codes{"x",  "bx", "ex", "ph", "bpt", "ept",
                                                "it", "sc", "ec", "sm", "em",  "cp"};
  return codes.contains(element);
}

void append_code(MarkedText& marked, Tag tag, const InlineCode& code, std::string_view next_text) {
  const auto& [element, attributes, content] = code;
  const std::string_view original =
      content.empty() ? first_given(attributes, {"equiv-text", "disp", "equiv"}) : content;
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, code.element) > 0;
  };
  tag.name = first_given(attributes, {"rid", "startRef", "startref", "id", "x"});
  const bool opens = is_one_of({"bx", "bpt", "sc", "sm"}) || attributes("pos") == "open";
  if (opens || is_one_of({"ex", "ept", "ec", "em", "it"})) {
    tag.kind = opens ? Tag::Kind::start : Tag::Kind::end;
    return marked.append(std::move(tag));
  }
  static const Regex html_tag(R"(^</?([A-Za-z]\w*+)[^<>]*+>$)");
  const std::string name = fold_case(html_tag.find(original, 1).value_or(ByteRange()).of(original));
  if (name == "br" || attributes("ctype") == "lb" || attributes("subType") == "xlf:lb")
    return marked.append_line_break(std::move(tag), next_text);
  // Some tools write each half of a pair as a placeholder of its own.
  if (!name.empty() && name != "img" && !original.ends_with("/>")) {
    tag.kind = original.starts_with("</") ? Tag::Kind::end : Tag::Kind::start;
    tag.name = "html:" + name;
    return marked.append(std::move(tag));
  }
  if (!is_one_placeholder(original)) return marked.append_placeholder(std::move(tag), next_text);
  tag.kind = Tag::Kind::word;
  tag.keeps_order |= find_protected(original).front().keeps_order;
  marked.append(std::move(tag), original);
}

std::string text_for_training(const MarkedText& marked, const MarkedText& other_side) {
  std::set<std::string_view> words;
  for (const Tag& tag : other_side.tags) {
    if (tag.bytes.of(other_side.text) == kObjectReplacement) words.insert(tag.name);
  }
  static const Regex word(R"(\w{1,40})");
  std::vector<Edit> edits;
  for (const Tag& tag : marked.tags) {
    if (tag.bytes.of(marked.text) != kObjectReplacement &&
        (tag.kind != Tag::Kind::empty || !words.contains(tag.name)))
      continue;
    const auto name = word.find(tag.name);
    edits.push_back({tag.bytes, fmt::format("{{{}}}", name ? name->of(tag.name) : "")});
  }
  return apply_edits(marked.text, std::move(edits));
}

}  // namespace tolk
