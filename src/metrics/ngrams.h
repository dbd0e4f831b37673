#pragma once

#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "metrics/characters.h"

namespace tolk::metrics {

// Characters, or the numbers of words.
using Symbols = std::u32string;

// Gives equal words equal numbers. The words' text must outlive it.
class WordNumbers {
 public:
  Symbols operator()(std::span<const TextView> words);

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<TextView, char32_t> numbers_{64, &memory_};
};

inline double count_ngrams(const Symbols& symbols, size_t order) {
  return symbols.size() < order ? 0 : static_cast<double>(symbols.size() - order + 1);
}

// For each order from 1 on, how many of the hypothesis's n-grams match. An n-gram counts at most
// as often as it occurs in any one reference.
std::vector<int> count_matches(const Symbols& hypothesis, std::span<const Symbols> references,
                               size_t max_order);

}  // namespace tolk::metrics
