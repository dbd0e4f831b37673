#pragma once

#include "corpus/cache.h"
#include "corpus/encoded_corpus.h"
#include "corpus/source_index.h"
#include "corpus/survey.h"
#include "text/tokenizers.h"

namespace tolk {

struct TrainingData {
  Tokenizers tokenizers;
  EncodedCorpus train;
  std::vector<double> weights;  // of its parts
  ParallelText valid;           // may be empty
  SourceIndex sources;
  std::string fingerprint;
  Drops drops;
  Drops warnings;
  Path scratch;  // for temporary files of the corpus's size
  ParallelText general{};
};

// Those that `valid` has no pairs of, if data.hold_out asks for any.
std::vector<Languages> directions_to_hold_out(const DataOptions& data, const ParallelText& valid);
// That of the held-out pairs and of the tokenizer's sample, in a run with this seed.
int seed_of_hold_out(const DataOptions& data, int seed);

// The way from a corpus's files to TrainingData. Each stage comes from the cache if it can, and
// the files are parsed only if one cannot. Refuses, with the counts, if no pair is left.
class TrainingText {
 public:
  // `data` has been located.
  TrainingText(DataOptions data, int seed);

  const CorpusSize& size() const { return survey_.size; }
  const ParallelText& valid() const { return valid_; }
  const std::vector<std::string>& symptoms() const { return survey_.symptoms; }
  ParallelText sample(size_t pairs);
  // With data.trees, those of its targets.
  std::vector<std::string> brackets();
  std::string fingerprint() const;
  Tokenizers learn_tokenizers(const TokenizerOptions& options);
  TrainingData encode(const Tokenizers& tokenizers, int max_positions, int threads);

 private:
  const Spool& text();
  TokenizerFile learn(const TokenizerOptions& options, bool from_source, bool from_target);
  [[noreturn]] void refuse_empty(const Drops& drops) const;

  DataOptions data_;
  int seed_;
  ParallelText valid_;
  ParallelText general_;
  CorpusCache cache_;
  std::string key_;  // all that decides which pairs are read, besides the files' bytes
  std::vector<Languages> held_directions_;
  std::optional<Spool> text_;
  Survey survey_;
};

// Validation sentences whose source is also trained on.
int64_t count_overlap(const TrainingData& data);

}  // namespace tolk
