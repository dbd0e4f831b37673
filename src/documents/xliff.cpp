// Fills the targets that are missing, and marks them as a machine's.
#include <algorithm>

#include "base/error.h"
#include "documents/document.h"
#include "documents/xliff_units.h"
#include "text/edits.h"
#include "text/regex.h"

namespace tolk {
namespace {

// Its content, however that is written.
std::string outline(const XmlNode& parent) {
  std::string all;
  for (const XmlNode& node : parent.children) {
    all += node.name.empty()
               ? normalize(node.text)
               : fmt::format("<{} {}>{}</>", node.name, node.attributes("id"), outline(node));
  }
  return all;
}

class XliffTargets {
 public:
  explicit XliffTargets(const DocumentFile& file) : xliff(file), text_(file.text) {
    // Some tools copy every source into its target, with no state to say so.
    const bool all_are_copies = std::ranges::all_of(xliff.units, [&](const XliffUnit& unit) {
      return std::ranges::all_of(
          unit.segments, [&](const XliffSegment& one) { return is_empty(one) || is_copy(one); });
    });
    for (const XliffUnit& unit : xliff.units) {
      Job job{&unit, segments.size()};
      for (const XliffSegment& one : unit.segments) {
        const bool is_open =
            is_empty(one) || (is_copy(one) && (all_are_copies || unit.needs_translation()));
        keeps_translations_ |= !is_open;
        if (!is_open || one.is_locked || is_blank(one.source->content.of(text_))) continue;
        job.segments.push_back(&one);
        segments.push_back({xliff.marked_text(*one.source), one.source->line});
      }
      if (!job.segments.empty()) jobs_.push_back(std::move(job));
    }
  }

  std::string write(std::span<const TargetSegment> targets, const std::string& language) const {
    std::vector<Edit> edits;
    std::map<const XmlNode*, std::vector<std::string>> notes;
    for (const Job& job : jobs_) {
      const auto own = targets.subspan(job.first, job.segments.size());
      edits.push_back(write_target(job, own));
      if (xliff.is_version_2) {
        const ByteRange tag = job.unit->holder->start_tag();
        edits.push_back({tag, with_attribute(with_attribute(written(tag), "state", "translated"),
                                             "subState", "tolk:machine-translated")});
      }
      for (const TargetSegment& target : own) {
        for (const std::string& note : target.notes) notes[job.unit->unit].push_back(note);
      }
    }
    for (const auto& [unit, texts] : notes) edits.push_back(write_notes(*unit, texts));
    declare(language, edits);
    return apply_edits(text_, std::move(edits));
  }

  Xliff xliff;
  std::vector<SourceSegment> segments;

 private:
  struct Job {
    const XliffUnit* unit;
    size_t first;  // of the document's segments
    std::vector<const XliffSegment*> segments{};
  };

  std::string written(ByteRange bytes) const { return std::string(bytes.of(text_)); }

  bool is_empty(const XliffSegment& one) const {
    return one.target == nullptr ||
           (is_blank(one.target->all_text()) &&
            std::ranges::all_of(one.target->children, &std::string::empty, &XmlNode::name));
  }

  static bool is_copy(const XliffSegment& one) {
    return outline(*one.target) == outline(*one.source);
  }

  // The line end and the indentation before an element, if it has a line of its own.
  std::string indent_of(const XmlNode& node) const {
    const size_t begin = text_.find_last_not_of(" \t", node.bytes.begin - 1);
    return text_[begin] == '\n' ? xliff.line_end + written({begin + 1, node.bytes.begin}) : "";
  }

  static std::string element(std::string start_tag, const XmlNode& node, std::string_view name,
                             const std::string& content) {
    if (start_tag.ends_with("/>"))
      start_tag.replace(start_tag.find_last_not_of("/> ") + 1, std::string::npos, ">");
    return fmt::format("{}{}</{}{}>", start_tag, content, node.prefix, name);
  }

  // The target's own segments are filled if it has any, and else those of a copy of the source.
  std::string target_content(const Job& job, std::span<const TargetSegment> targets) const {
    const XliffUnit& unit = *job.unit;
    if (job.segments.front()->source == unit.pattern) return targets.front().write(escape_markup);
    const bool is_in_place = job.segments.front()->target != nullptr;
    const ByteRange content = (is_in_place ? unit.target() : unit.pattern)->content;
    std::vector<Edit> edits;
    for (const XliffSegment* one : job.segments) {
      const XmlNode& mark = is_in_place ? *one->target : *one->source;
      edits.push_back({{mark.bytes.begin - content.begin, mark.bytes.end - content.begin},
                       element(written(mark.start_tag()), mark, mark.name,
                               targets[edits.size()].write(escape_markup))});
    }
    return apply_edits(content.of(text_), std::move(edits));
  }

  Edit write_target(const Job& job, std::span<const TargetSegment> targets) const {
    const XmlNode* const old = job.unit->target();
    const XmlNode& source = *job.unit->pattern;
    std::string start =
        old != nullptr ? written(old->start_tag()) : fmt::format("<{}target>", source.prefix);
    if (const std::string_view space = source.attributes("xml:space");
        old == nullptr && !space.empty())
      start = with_attribute(start, "xml:space", space);
    if (!xliff.is_version_2) {
      start = with_attribute(start, "state", "needs-review-translation");
      if (xliff.root.attributes("version") != "1.0")
        start = with_attribute(start, "state-qualifier", "mt-suggestion");
    }
    const std::string whole =
        element(start, old != nullptr ? *old : source, "target", target_content(job, targets));
    if (old != nullptr) return {old->bytes, whole};
    const size_t end = last_source(*job.unit->holder).bytes.end;
    return {{end, end}, indent_of(source) + whole};
  }

  static const XmlNode& last_source(const XmlNode& holder) {
    const XmlNode* const segmented = holder.child("seg-source");
    return segmented != nullptr ? *segmented : *holder.child("source");
  }

  // Each version's schema has one place for them.
  Edit write_notes(const XmlNode& unit, const std::vector<std::string>& texts) const {
    std::string notes;
    for (const std::string& text : texts) {
      notes += fmt::format("<{0}note {1}=\"tolk\">{2}</{0}note>", unit.prefix,
                           xliff.is_version_2 ? "category" : "from", escape_markup(text));
    }
    if (!xliff.is_version_2) {
      const XmlNode* const target = unit.child("target");
      const XmlNode& before = target != nullptr ? *target : last_source(unit);
      return {{before.bytes.end, before.bytes.end}, indent_of(before) + notes};
    }
    if (const XmlNode* const old = unit.child("notes"))
      return {old->bytes,
              element(written(old->start_tag()), *old, "notes", written(old->content) + notes)};
    const XmlNode& after = *std::ranges::find_if(unit.children, [](const XmlNode& node) {
      return node.name == "originalData" || node.name == "segment" || node.name == "ignorable";
    });
    return {{after.bytes.begin, after.bytes.begin},
            fmt::format("<{0}notes>{1}</{0}notes>{2}", unit.prefix, notes, indent_of(after))};
  }

  // The target language, unless kept translations are in the one that it declares; and the
  // encoding.
  void declare(const std::string& language, std::vector<Edit>& edits) const {
    for (const XmlNode* node :
         xliff.is_version_2 ? std::vector{&xliff.root} : xliff.root.find_all("file")) {
      const std::string declared = xliff.languages_of(*node).target;
      const bool is_wrong =
          !language.empty() && !keeps_translations_ && any_language_match(declared, language) == 0;
      if (jobs_.empty() || !(declared.empty() || is_wrong)) continue;
      edits.push_back(
          {node->start_tag(), with_attribute(written(node->start_tag()),
                                             xliff.is_version_2 ? "trgLang" : "target-language",
                                             language.empty() ? "und" : language)});
    }
    static const Regex encoding(R"(^<\?xml\s[^>]*?encoding\s*=\s*["']([-\w]+))");
    const auto bytes = encoding.find(text_.substr(0, xliff.root.bytes.begin), 1);
    if (const auto name = bytes ? xliff.file.new_encoding(*bytes) : std::nullopt)
      edits.push_back({bytes.value(), *name});
  }

  std::string_view text_;
  std::vector<Job> jobs_;
  bool keeps_translations_ = false;
};

Languages one_language_pair(const Xliff& xliff) {
  Languages pair;
  for (const XmlNode* file : xliff.root.find_all("file")) {
    const Languages own = xliff.languages_of(*file);
    for (const auto side : {&Languages::source, &Languages::target}) {
      if ((pair.*side).empty()) pair.*side = own.*side;
      if ((own.*side).empty() || any_language_match(own.*side, pair.*side) > 0 ||
          are_written_alike(own.*side, pair.*side))
        continue;
      refuse("{}:{}: its files are in different languages, {} and {}; export one pair at a time",
             xliff.file.name, file->line, pair.*side, own.*side);
    }
  }
  return pair;
}

}  // namespace

Document read_xliff(const DocumentFile& file) {
  const auto targets = std::make_shared<XliffTargets>(file);
  return {std::move(targets->segments), one_language_pair(targets->xliff),
          std::bind_front(&XliffTargets::write, targets)};
}

TranslationMemory read_xliff_memory(const DocumentFile& file) {
  const Xliff xliff(file);
  TranslationMemory memory{one_language_pair(xliff)};
  for (const XliffUnit& unit : xliff.units) {
    // A machine's suggestion that nobody has reviewed is no translation to learn from.
    const bool is_draft =
        unit.needs_translation() ||
        unit.holder->attributes("subState") == "tolk:machine-translated" ||
        (unit.target() != nullptr && unit.target()->attributes("state").starts_with("needs-") &&
         unit.target()->attributes("state-qualifier") == "mt-suggestion");
    for (const auto& [source, target, is_locked] : unit.segments) {
      memory.units.push_back(
          {xliff.marked_text(*source),
           target == nullptr || is_draft ? MarkedText() : xliff.marked_text(*target),
           source->line});
    }
  }
  return memory;
}

}  // namespace tolk
