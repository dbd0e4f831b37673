#include "text/glossary.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "text/lines.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// A spreadsheet may put a cell in quotes, and then doubles those inside it.
std::string read_cell(std::string_view cell) {
  std::string text = normalize(cell);
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return text;
  std::string inner;
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    inner += text[i];
    if (text[i] != '"') continue;
    ++i;
    if (i + 1 >= text.size() || text[i] != '"') return text;
  }
  return normalize(inner);
}

bool is_heading(const Glossary::Entry& entry) {
  return (is_common_language(entry.source) && is_common_language(entry.target) &&
          language_tag(entry.source) != language_tag(entry.target)) ||
         std::set{fold_case(entry.source), fold_case(entry.target)} ==
             std::set<std::string>{"source", "target"};
}

}  // namespace

Glossary::Glossary(const fs::path& file, const std::string& encoding, const Languages& languages)
    : name_(file) {
  LineReader reader(file, encoding);
  bool is_first = true;
  bool is_reversed = false;
  while (const auto line = reader.next()) {
    if (is_blank(*line)) continue;
    const std::string row = line->substr(0, line->find_last_not_of("\t ") + 1);
    const size_t tab = row.find('\t');
    Entry entry{read_cell(row.substr(0, tab)), read_cell(row.substr(tab + 1)), reader.lines_read()};
    if (std::ranges::count(row, '\t') != 1 || entry.source.empty() || entry.target.empty()) {
      refuse("{}:{}: expected a source term, a tab and a target term", file, entry.line);
    }
    if (std::exchange(is_first, false) && is_heading(entry)) {
      is_reversed = fold_case(entry.source) == "target" ||
                    (language_match(entry.source, languages.target) > 0 &&
                     language_match(entry.target, languages.source) > 0);
      continue;
    }
    if (is_reversed) std::swap(entry.source, entry.target);
    add(std::move(entry));
  }
  if (entries_.empty()) log::warn("{}: there are no terms in it", file);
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
