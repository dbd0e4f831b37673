#include "documents/xliff_units.h"

#include <algorithm>

#include "base/error.h"
#include "documents/inline_codes.h"
#include "text/regex.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// The <mrk mtype="seg"> elements, which may lie inside <g>.
void find_segment_marks(const XmlNode& node, std::vector<const XmlNode*>& marks) {
  for (const XmlNode& child : node.children) {
    if (child.attributes("mtype") == "seg") {
      marks.push_back(&child);
    } else {
      find_segment_marks(child, marks);
    }
  }
}

bool is_finished(std::string_view state) {
  return state == "final" || state == "signed-off" || state == "reviewed" || state == "translated";
}

// memoQ's mq:locked, and the like.
bool has_lock(const XmlNode& node) {
  return std::ranges::any_of(node.attributes, [](const auto& attribute) {
    const auto& [name, value] = attribute;
    return name.substr(name.find(':') + 1) == "locked" &&
           (value == "locked" || value == "true" || value == "yes");
  });
}

XliffUnit read_trans_unit(const XmlNode& node, bool is_translated) {
  XliffUnit unit{&node, &node, node.child("source")};
  const XmlNode* const target = unit.target();
  const bool is_locked = !is_translated || has_lock(node) || node.attributes("approved") == "yes" ||
                         (target != nullptr && is_finished(target->attributes("state")));
  std::vector<const XmlNode*> sources;
  std::vector<const XmlNode*> targets;
  if (const XmlNode* segmented = node.child("seg-source")) find_segment_marks(*segmented, sources);
  if (target != nullptr) find_segment_marks(*target, targets);
  if (sources.empty() || (targets.empty() && target != nullptr && !is_blank(target->all_text()))) {
    unit.segments = {{unit.pattern, target, is_locked}};
    return unit;
  }
  unit.pattern = node.child("seg-source");
  std::map<std::string_view, XliffSegment> by_id;
  for (const XmlNode* mark : targets) by_id[mark->attributes("mid")].target = mark;
  // Trados locks single segments.
  for (const XmlNode* seg : node.find_all("seg"))
    by_id[seg->attributes("id")].is_locked = has_lock(*seg);
  for (const XmlNode* mark : sources) {
    const XliffSegment found = std::exchange(by_id[mark->attributes("mid")], {});
    // A target that has other segments, and not this one, has no place for it.
    const bool has_no_place = found.target == nullptr && !targets.empty();
    unit.segments.push_back({mark, found.target, is_locked || found.is_locked || has_no_place});
  }
  return unit;
}

void find_units(const XmlNode& node, bool is_translated, std::vector<XliffUnit>& units) {
  if (node.attributes.contains("translate")) is_translated = node.attributes("translate") != "no";
  if (node.name == "trans-unit" && node.child("source") != nullptr)
    return units.push_back(read_trans_unit(node, is_translated));
  for (const XmlNode& child : node.children) {
    const XmlNode* const source = child.child("source");
    if (node.name != "unit") {
      find_units(child, is_translated, units);
    } else if (child.name == "segment" && source != nullptr) {
      const bool has_untranslated_span = std::ranges::any_of(
          source->find_all("sm"),
          [](const XmlNode* mark) { return mark->attributes("translate") == "no"; });
      const bool is_locked = !is_translated || has_lock(node) || has_untranslated_span ||
                             is_finished(child.attributes("state"));
      units.push_back({&node, &child, source, {{source, child.child("target"), is_locked}}});
    }
  }
}

// A line that is followed by an indented one was only wrapped.
void append_lines(MarkedText& marked, std::string_view text, const std::string& line_end) {
  static const Regex line_break(R"(\n[ \t\n]*+)");
  size_t done = 0;
  for (const Regex::Match& match : line_break.find_all(text)) {
    const ByteRange bytes = match[0].value();
    marked.text += ByteRange{std::exchange(done, bytes.end), bytes.begin}.of(text);
    Tag tag{Tag::Kind::space, {}, replace_all(std::string(bytes.of(text)), "\n", line_end)};
    if (tag.code.ends_with(line_end)) {
      marked.append_line_break(std::move(tag), text.substr(done));
    } else {
      marked.append(std::move(tag), " ");
    }
  }
  marked.text += text.substr(done);
}

// Text, and tags that are yet to be classified, in their order.
struct InlinePart {
  const XmlNode* node;
  std::optional<Tag::Kind> edge;  // of an element that encloses text
};

// By a tracked change of Trados.
bool is_deleted(const XmlNode& node) { return node.attributes("mtype") == "x-sdl-deleted"; }

void flatten(const XmlNode& parent, std::vector<InlinePart>& parts) {
  for (const XmlNode& node : parent.children) {
    const bool is_whole = node.name.empty() || is_inline_code(node.name) ||
                          node.end_tag().empty() || node.attributes("translate") == "no" ||
                          node.attributes("mtype") == "protected" || is_deleted(node);
    parts.push_back({&node, is_whole ? std::nullopt : std::optional(Tag::Kind::start)});
    if (is_whole) continue;
    flatten(node, parts);
    parts.push_back({&node, Tag::Kind::end});
  }
}

}  // namespace

bool XliffUnit::needs_translation() const {
  const std::string_view state = target() != nullptr ? target()->attributes("state") : "";
  return state == "new" || state == "needs-translation" || holder->attributes("state") == "initial";
}

Xliff::Xliff(const DocumentFile& xml)
    : file(xml),
      line_end(xml.line_end()),
      root(read_xml(xml)),
      is_version_2(root.attributes("version").starts_with('2')) {
  if (root.name != "xliff")
    refuse("{}: its root element is <{:.40}>, so it is not XLIFF", file.name, root.name);
  for (const XmlNode* one : root.find_all("file")) find_units(*one, true, units);
  for (const XliffUnit& one : units) {
    if ((one.unit->name == "unit") == is_version_2) continue;
    refuse("{}:{}: <{}> does not belong in XLIFF of version '{:.20}'", file.name, one.unit->line,
           one.unit->name, root.attributes("version"));
  }
}

Languages Xliff::languages_of(const XmlNode& file_element) const {
  const MarkupAttributes& attributes = is_version_2 ? root.attributes : file_element.attributes;
  return {std::string(attributes(is_version_2 ? "srcLang" : "source-language")),
          std::string(attributes(is_version_2 ? "trgLang" : "target-language"))};
}

MarkedText Xliff::marked_text(const XmlNode& node) const {
  std::vector<InlinePart> parts;
  flatten(node, parts);
  const bool keeps_order = std::ranges::any_of(
      parts, [](const InlinePart& part) { return part.node->attributes("canReorder") == "no"; });
  MarkedText marked;
  auto next_text = parts.begin();
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    const XmlNode& one = *part->node;
    next_text = std::find_if(std::max(next_text, part), parts.end(),
                             [](const InlinePart& later) { return later.node->name.empty(); });
    const std::string_view after =
        next_text == parts.end() ? std::string_view() : next_text->node->text;
    const ByteRange code = !part->edge                      ? one.bytes
                           : part->edge == Tag::Kind::start ? one.start_tag()
                                                            : one.end_tag();
    Tag tag{part->edge.value_or(Tag::Kind::word),
            {},
            std::string(code.of(file.text)),
            one.name,
            keeps_order};
    const std::string content = part->edge ? "" : normalize(one.all_text());
    if (one.name.empty()) {
      append_lines(marked, one.text, line_end);
    } else if (is_deleted(one)) {
      tag.kind = Tag::Kind::empty;
      marked.append(std::move(tag));
    } else if (is_inline_code(one.name)) {
      append_code(marked, std::move(tag), {one.name, one.attributes, content}, after);
    } else if (part->edge || !content.empty()) {
      marked.append(std::move(tag), content);
    } else {
      marked.append_placeholder(std::move(tag), after);
    }
  }
  return marked;
}

}  // namespace tolk
