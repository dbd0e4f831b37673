#pragma once

#include <string_view>
#include <vector>

namespace tolk::clean {

// A language model of character n-grams, in a table of fixed size.
class CharacterModel {
 public:
  struct LogProbability {
    float mean = 0;    // of a character
    float ending = 0;  // of the text's ending where it does
  };

  // A negative weight takes the text out again.
  void count(std::u32string_view text, float weight);
  LogProbability score(std::u32string_view text) const;

 private:
  static constexpr size_t kSlots = 1 << 22;

  static void for_each_ngram(std::u32string_view text, const auto& visit);

  std::vector<float> counts_ = std::vector<float>(kSlots);
};

}  // namespace tolk::clean
