#pragma once

#include <fmt/std.h>

#include <functional>
#include <string>

#include "corpus/readers/reading.h"

// Corpus files of any format, as one stream of pairs. See docs/corpora.md.
namespace tolk {

enum class Flaw {
  none,
  incomplete,   // a row, unit or object that lacks one of the languages
  unconfirmed,  // a segment whose translation is missing, fuzzy or an unreviewed machine's
  extra_cells,  // a row whose cells may have slipped
  bad_bytes,    // not UTF-8
  bad_json,
};

// As it stands in the file, not yet normalised.
struct RawPair {
  std::string source;
  std::string target;
  int64_t line = 0;  // where it begins
  Flaw flaw = Flaw::none;

  bool is_broken() const { return flaw == Flaw::bad_bytes || flaw == Flaw::bad_json; }
};

using PairSink = std::function<void(RawPair)>;

// Refuses a file that is damaged, or in which the two languages cannot be told for certain.
void read_pairs(const CorpusOptions& corpus, const Reading& reading, const PairSink& sink);

// Refuses the file for a broken pair.
[[noreturn]] void refuse_broken(const CorpusOptions& corpus, const RawPair& pair);
// "a.de:12"
std::string place_of_broken(const CorpusOptions& corpus, const RawPair& pair);
inline std::string place_of_target(const CorpusOptions& corpus, const RawPair& pair) {
  return fmt::format("{}:{}", corpus.file.empty() ? corpus.tgt : corpus.file, pair.line);
}

}  // namespace tolk
