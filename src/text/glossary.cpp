#include "text/glossary.h"

#include <algorithm>

#include "base/error.h"
#include "text/unicode.h"

namespace tolk {

Glossary::Glossary(std::string name, const std::vector<Entry>& entries) : name_(std::move(name)) {
  for (const Entry& entry : entries) add(entry);
}

Glossary::Glossary(const std::vector<std::pair<std::string, std::string>>& terms)
    : name_("glossary") {
  for (const auto& [source, target] : terms) {
    Entry entry{normalize(source), normalize(target), std::ssize(entries_) + 1};
    if (entry.source.empty() || entry.target.empty())
      refuse("{}:{}: a term is empty", name_, entry.line);
    add(std::move(entry));
  }
}

void Glossary::add(Entry entry) {
  const std::u32string key = to_code_points(fold_case(entry.source));
  std::vector<size_t>& alike = by_folded_source_[key];
  for (const size_t index : alike) {
    const Entry& earlier = entries_[index];
    if (earlier.source == entry.source && earlier.target != entry.target) {
      refuse("{}:{}: '{}' has another translation on line {}; keep one", name_, entry.line,
             entry.source, earlier.line);
    }
  }
  alike.push_back(entries_.size());
  lengths_.insert(key.size());
  entries_.push_back(std::move(entry));
}

std::vector<Glossary::Match> Glossary::find(std::string_view line) const {
  const std::u32string text =
      to_code_points(fold_case(line));  // a character for each of the line's
  std::vector<size_t> offsets;
  for (size_t i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] & 0xC0) != 0x80) offsets.push_back(i);
  }
  const auto is_boundary = [&](size_t at) {
    return at == 0 || at == text.size() || !joins_word(text[at - 1]) || !joins_word(text[at]);
  };
  std::vector<Match> matches;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_boundary(at)) continue;
    for (const size_t length : lengths_) {
      if (at + length > text.size() || !is_boundary(at + length)) continue;
      const auto found = by_folded_source_.find(text.substr(at, length));
      if (found == by_folded_source_.end()) continue;
      // An entry in the very case of the text comes before the others.
      const ByteRange bytes{offsets[at], offsets[at + length]};
      const std::string_view written = bytes.of(line);
      const auto best = std::ranges::min_element(
          found->second, {}, [&](size_t index) { return entries_[index].source != written; });
      matches.push_back({bytes, &entries_[*best]});
      at += length - 1;
      break;
    }
  }
  return matches;
}

}  // namespace tolk
