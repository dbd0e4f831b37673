#pragma once

#include "corpus/encoded_corpus.h"

namespace tolk {

struct WeightedToken {
  Token token;
  float weight;
};

// As many of the pairs, evenly spaced, as IbmModel1 can learn from in about two seconds.
std::vector<Example> even_sample(const EncodedCorpus& corpus);

// p(target token | source token) by EM (Brown et al. 1993). It goes source token by source token,
// so that each one's probabilities can be spread out in an array and need no hashing.
class IbmModel1 {
 public:
  // An alignment's prior is exp(-tension × its distance from the diagonal) (Dyer et al. 2013).
  IbmModel1(std::span<const Example> pairs, int source_size, int target_size, float tension = 0);

  const std::vector<WeightedToken>& translations_of(Token source) const { return table_[source]; }
  // The expected number of target tokens that are aligned to it.
  float alignments_of(Token source) const { return alignments_[source]; }

 private:
  // A token's `place` is exp(tension × its position over its sentence's length).
  struct Occurrence {
    uint32_t begin;  // of its pair, in targets_
    uint32_t end;
    float place;
  };
  struct TargetToken {
    Token token;
    float place;
    float total = 0;  // its probability, summed over its source
  };

  void for_targets_with(size_t source, const auto& visit);
  void sum_over_sources();
  void estimate();

  std::vector<std::vector<Occurrence>> occurrences_;  // of each source token
  std::vector<std::vector<WeightedToken>> table_;     // likewise
  std::vector<float> alignments_;                     // likewise
  std::vector<TargetToken> targets_;
  std::vector<float> spread_;  // [target vocabulary]
};

}  // namespace tolk
