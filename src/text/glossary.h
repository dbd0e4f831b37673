#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "text/byte_range.h"

namespace tolk {

// Source terms with the translations that they must get.
class Glossary {
 public:
  struct Entry {
    std::string source;
    std::string target;
    int64_t line;
  };
  struct Match {
    ByteRange bytes;
    const Entry* entry;
    bool is_inflected = false;
  };

  Glossary() = default;
  // Refuses two translations of one term.
  Glossary(std::string name, const std::vector<Entry>& entries);
  explicit Glossary(const std::vector<std::pair<std::string, std::string>>& terms);

  // That of the source terms, which tells their plurals.
  void set_language(const std::string& language);
  // In a normalised line: whole words, whatever their case, and of overlapping terms the longest.
  std::vector<Match> find(std::string_view line) const;

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void add(Entry entry);

  std::string name_;
  std::vector<Entry> entries_;
  std::unordered_map<std::u32string, std::vector<size_t>> by_folded_source_;
  std::unordered_map<std::u32string, size_t> by_plural_;
  std::set<size_t, std::greater<>> lengths_;
};

// Where a translation has the target term as whole words. An inflected one may have another
// ending, and other accents.
std::vector<ByteRange> find_term(std::string_view text, std::string_view term,
                                 bool may_be_inflected);

}  // namespace tolk
