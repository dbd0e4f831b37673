#pragma once

#include "corpus/clean/character_model.h"
#include "corpus/clean/lexicon.h"

namespace tolk::clean {

using Features = std::vector<float>;

// What good pairs are like, and the measurements of any pair against that.
class PairStatistics {
 public:
  explicit PairStatistics(std::span<const WordsPair* const> good);

  // As Lexicon::count. A pair that has been counted would vouch for itself.
  void count(const WordsPair& pair, float weight);
  Features measure(const WordsPair& pair) const;

 private:
  Lexicon lexicon_;
  std::array<CharacterModel, 2> spelling_;
  float mean_log_ratio_ = 0;
};

}  // namespace tolk::clean
