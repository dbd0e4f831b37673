// Translates the entries that have no translation, and marks them fuzzy.
#include <algorithm>

#include "base/error.h"
#include "documents/document.h"
#include "documents/po_messages.h"
#include "text/edits.h"
#include "text/regex.h"

namespace tolk {
namespace {

// Of six, as Arabic has, the first is for zero.
size_t singular_form(size_t forms) { return forms == 6 ? 1 : 0; }

// gettext's rule for a language. Most have English's.
std::string plural_forms_of(const std::string& language) {
  constexpr std::string_view kFew = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)";
  const std::vector<std::pair<std::string_view, std::string>> rules{
      {" id ja km ko lo ms my th vi yo zh ", "1; plural=0"},
      {" fa fr hi oc pt-br ", "2; plural=(n > 1)"},
      {" is mk ", "2; plural=(n%10!=1 || n%100==11)"},
      {" be bs hr ru sr uk ",
       fmt::format("3; plural=(n%10==1 && n%100!=11 ? 0 : {} ? 1 : 2)", kFew)},
      {" pl ", fmt::format("3; plural=(n==1 ? 0 : {} ? 1 : 2)", kFew)},
      {" cs sk ", "3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2)"},
      {" lt ", "3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2)"},
      {" lv ", "3; plural=(n%10==1 && n%100!=11 ? 0 : n!=0 ? 1 : 2)"},
      {" ro ", "3; plural=(n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2)"},
      {" ga ", "3; plural=(n==1 ? 0 : n==2 ? 1 : 2)"},
      {" dsb hsb sl ", "4; plural=(n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3)"},
      {" ar ",
       "6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : "
       "5)"}};
  const std::string tag = language_tag(canonical_language(language));
  for (const auto& [languages, rule] : rules) {
    for (const std::string& code : {tag, tag.substr(0, tag.find('-'))}) {
      if (languages.find(' ' + code + ' ') != std::string_view::npos)
        return "nplurals=" + rule + ';';
    }
  }
  return "nplurals=2; plural=(n != 1);";
}

// The header entry's lines of "Name: value".
struct PoHeader {
  explicit PoHeader(const std::vector<PoEntry>& entries) {
    const auto found = std::ranges::find_if(entries, &PoEntry::is_header);
    if (found == entries.end()) return;
    entry = &*found;
    text = found->translations.front();
  }

  std::optional<ByteRange> find(std::string_view name) const {
    return Regex(fmt::format(R"((?m)^{}:[ \t]*(.*))", name)).find(text, 1);
  }
  std::string get(std::string_view name) const {
    return normalize(find(name).value_or(ByteRange()).of(text));
  }
  void set(std::string_view name, const std::string& value) {
    if (const auto old = find(name)) {
      text.replace(old->begin, old->size(), (text[old->begin - 1] == ':' ? " " : "") + value);
    } else {
      text +=
          fmt::format("{}{}: {}\n", text.empty() || text.ends_with('\n') ? "" : "\n", name, value);
    }
  }

  // 0 in a template.
  size_t plural_count() const {
    static const Regex count(R"(nplurals\s*=\s*(\d)\b)");
    const auto digit = count.find(text, 1);
    return digit ? text[digit->begin] - '0' : 0;
  }
  Languages languages() const { return {get("X-Source-Language"), get("Language")}; }

  const PoEntry* entry = nullptr;
  std::string text;
};

bool is_untranslated(const PoEntry& entry) {
  return std::ranges::all_of(entry.translations, &std::string::empty);
}

class PoCatalogue {
 public:
  explicit PoCatalogue(const DocumentFile& file)
      : file_(file), entries_(read_po_entries(file)), header(entries_) {
    const char marker = find_mnemonic_marker(entries_);
    for (const PoEntry& entry : entries_) {
      // GNOME shows this one's translation as the translators' names.
      if (entry.id.empty() || !is_untranslated(entry) || entry.id == "translator-credits") continue;
      jobs_.emplace_back(&entry, segments.size());
      const PoMessage& first = messages_.emplace_back(entry, entry.id, marker);
      segments.push_back({entry.plural ? first.in_the_singular() : first.marked(), entry.line});
      if (entry.plural)
        segments.push_back(
            {messages_.emplace_back(entry, *entry.plural, marker).marked(), entry.line});
    }
  }

  std::string write(std::span<const TargetSegment> targets, const std::string& language) const {
    const std::string line_end = file_.line_end();
    const PoHeader declared = header_for(language);
    std::vector<Edit> edits;
    if (header.entry == nullptr) {
      edits.push_back({{},
                       "msgid \"\"" + line_end +
                           write_po_string("msgstr", declared.text, line_end) + line_end +
                           line_end});
    } else if (declared.text != header.text) {
      edits.push_back(
          {header.entry->translation_bytes, write_po_string("msgstr", declared.text, line_end)});
    }
    const size_t forms = declared.plural_count();
    for (const auto& [entry, first] : jobs_) {
      if (!entry->has_flag("fuzzy"))
        edits.push_back({{entry->flags_at, entry->flags_at},
                         entry->flags.empty() ? "#, fuzzy" + line_end : " fuzzy,"});
      std::string strings;
      for (size_t form = 0; form < (entry->plural ? forms : 1); ++form) {
        const size_t i = first + (!entry->plural || is_singular(form, declared, first) ? 0 : 1);
        strings += (form > 0 ? line_end : "") +
                   write_po_string(entry->plural ? fmt::format("msgstr[{}]", form) : "msgstr",
                                   messages_[i].write(targets[i]), line_end);
      }
      edits.push_back({entry->translation_bytes, strings});
    }
    return apply_edits(file_.text, std::move(edits));
  }

 private:
  // Where the singular also serves for 21 and 31, it cannot be "One file".
  bool is_singular(size_t form, const PoHeader& declared, size_t first) const {
    static const Regex by_last_digits(R"(%\s*100?\s*[=!]=\s*1\b)");
    const size_t forms = declared.plural_count();
    const auto placeholders = [&](size_t i) {
      return std::ranges::count(messages_[i].marked().tags, Tag::Kind::word, &Tag::kind);
    };
    return forms > 1 && form == singular_form(forms) &&
           (!by_last_digits.find(declared.text) || placeholders(first) == placeholders(first + 1));
  }

  PoHeader header_for(const std::string& language) const {
    PoHeader changed = header;
    const bool keeps_translations = std::ranges::any_of(entries_, [](const PoEntry& entry) {
      return !entry.is_header() && !is_untranslated(entry);
    });
    const std::string own = header.languages().target;
    const bool is_other =
        !own.empty() && !language.empty() && any_language_match(own, language) == 0;
    if (!language.empty() && !keeps_translations && (own.empty() || is_other))
      changed.set("Language", replace_all(canonical_language(language), "-", "_"));
    if (!fold_case(header.get("Content-Type")).ends_with("charset=utf-8"))
      changed.set("Content-Type", "text/plain; charset=UTF-8");
    const bool has_plurals =
        header.find("Plural-Forms") || std::ranges::any_of(entries_, [](const PoEntry& entry) {
          return entry.plural.has_value();
        });
    if (has_plurals && (header.plural_count() == 0 || changed.languages().target != own))
      changed.set("Plural-Forms",
                  plural_forms_of(changed.languages().target.empty() ? language
                                                                     : changed.languages().target));
    return changed;
  }

  const DocumentFile& file_;
  std::vector<PoEntry> entries_;
  std::vector<std::pair<const PoEntry*, size_t>> jobs_;  // with its first segment
  std::vector<PoMessage> messages_;                      // of each segment

 public:
  PoHeader header;
  std::vector<SourceSegment> segments;
};

}  // namespace

Document read_po(const DocumentFile& file) {
  const auto catalogue = std::make_shared<PoCatalogue>(file);
  return {std::move(catalogue->segments), catalogue->header.languages(),
          std::bind_front(&PoCatalogue::write, catalogue)};
}

TranslationMemory read_po_memory(const DocumentFile& file) {
  const std::vector<PoEntry> entries = read_po_entries(file);
  const char marker = find_mnemonic_marker(entries);
  TranslationMemory memory{PoHeader(entries).languages()};
  for (const PoEntry& entry : entries) {
    const auto add = [&](const std::string& source, const std::string& target) {
      memory.units.push_back(
          {PoMessage(entry, source, marker).marked(),
           entry.has_flag("fuzzy") ? MarkedText() : PoMessage(entry, target, marker).marked(),
           entry.line});
    };
    if (entry.is_header()) continue;
    if (!entry.plural || entry.translations.size() > 1)
      add(entry.id, entry.translations[singular_form(entry.translations.size())]);
    if (entry.plural) add(*entry.plural, entry.translations.back());
  }
  return memory;
}

}  // namespace tolk
