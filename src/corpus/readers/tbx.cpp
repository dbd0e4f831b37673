// Terms from a termbase: an entry has a set for each language, with the terms of one concept.
#include <map>

#include "base/error.h"
#include "base/log.h"
#include "base/plural.h"
#include "corpus/readers/labels.h"
#include "corpus/readers/terms.h"
#include "documents/xml_reader.h"
#include "text/lines.h"
#include "text/unicode.h"

namespace tolk {
namespace {

class TbxReader final : XmlReader {
 public:
  TbxReader(TextStream& stream, const Reading& reading)
      : XmlReader(stream.name()), reading_(reading) {}

  std::vector<Glossary::Entry> read(TextStream& stream) {
    parse(stream);
    if (languages_.empty()) refuse("{}: has no terms; is it a TBX file?", name());
    if (entries_.empty()) {
      refuse("{}: no entry has both '{}' and '{}', the model's languages; it has {}", name(),
             reading_.languages.source, reading_.languages.target,
             list_labels({languages_.begin(), languages_.end()}));
    }
    if (homonyms_ > 0)
      log::warn("{}: has {} in several entries, and the first counts", name(),
                counted(homonyms_, "term"));
    return std::move(entries_);
  }

 private:
  struct Term {
    std::string text;
    int64_t line;
    std::array<int, 2> fits;  // for source and target
    int standing = 1;         // 0 if it must not be used, and 2 if it is preferred
  };

  void open(std::string_view element, Attributes attributes) override {
    if (element == "langSet" || element == "langSec") {
      const std::string_view label = attributes.language();
      languages_.emplace(label);
      fits_ = {reading_.fit(label, 0), reading_.fit(label, 1)};
    } else if (text_depth_ == 0 &&
               (element == "term" || element == "termNote" || element == "administrativeStatus")) {
      text_depth_ = depth();
      text_.clear();
    }
  }

  void add_text(std::string_view text) override {
    if (text_depth_ == 0) return;
    text_ += text;
    if (text_.size() > kMaxLineBytes) refuse_here("a term is over 1 MiB long");
  }

  void close(std::string_view element) override {
    if (element == "termEntry" || element == "conceptEntry") end_entry();
    if (depth() != text_depth_) return;
    text_depth_ = 0;
    const std::string text = normalize(text_);
    if (element == "term") {
      terms_.push_back({text, line(), text.empty() ? std::array<int, 2>{} : fits_});
    } else if (!terms_.empty()) {
      if (text.starts_with("preferred")) terms_.back().standing = 2;
      if (text.starts_with("deprecated") || text.starts_with("superseded"))
        terms_.back().standing = 0;
    }
  }

  void end_entry() {
    const std::vector<Term> terms = std::exchange(terms_, {});
    const auto rank = [](const Term& term) {
      const bool is_target = term.fits[1] > term.fits[0] && term.standing > 0;
      return is_target ? std::pair(term.fits[1], term.standing) : std::pair(0, 0);
    };
    const auto target = std::ranges::max_element(terms, {}, rank);
    if (target == terms.end() || rank(*target).first == 0) return;
    for (const Term& term : terms) {
      if (term.fits[0] <= term.fits[1]) continue;
      const auto [known, is_new] = targets_.emplace(term.text, target->text);
      if (is_new) entries_.push_back({term.text, target->text, term.line});
      homonyms_ += known->second == target->text ? 0 : 1;
    }
  }

  const Reading& reading_;
  std::vector<Glossary::Entry> entries_;
  std::map<std::string, std::string> targets_;  // by source term
  int64_t homonyms_ = 0;
  std::set<std::string> languages_;
  std::array<int, 2> fits_{};  // of this set
  std::vector<Term> terms_;    // of this entry
  int text_depth_ = 0;         // 0 outside a term or its note
  std::string text_;
};

}  // namespace

std::vector<Glossary::Entry> read_tbx(TextStream& stream, const Reading& reading) {
  return TbxReader(stream, reading).read(stream);
}

}  // namespace tolk
