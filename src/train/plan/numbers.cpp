#include "train/plan/numbers.h"

#include <algorithm>

#include "text/unicode.h"

namespace tolk {
namespace {

ParallelText decoded_sample(const TrainingData& data, size_t pairs) {
  ParallelText sample;
  for (size_t i = 0; i < data.train.size(); i += 1 + (data.train.size() / pairs)) {
    sample.push_back({data.tokenizers.source().decode(data.train[i].source),
                      data.tokenizers.target().decode(data.train[i].target)});
  }
  return sample;
}

}  // namespace

bool translates_numbers(const TrainingData& data) {
  const ParallelText sample = decoded_sample(data, 1000);
  const auto is_changed = [](const TextPair& pair) {
    return !has_letters(pair.source) && has_words(pair.source) && pair.source != pair.target;
  };
  return 10 * std::ranges::count_if(sample, is_changed) > std::ssize(sample);
}

bool copies_numbers(const TrainingData& data) {
  if (translates_numbers(data)) return false;
  const auto are_digits = [](char one, char next) {
    return std::min(one, next) >= '0' && std::max(one, next) <= '9';
  };
  int balance = 0;
  for (const TextPair& pair : decoded_sample(data, 10'000)) {
    const auto digits = std::ranges::adjacent_find(pair.source, are_digits);
    if (digits == pair.source.end()) continue;
    balance += pair.target.find(std::string(digits, digits + 2)) == std::string::npos ? -1 : 1;
  }
  return balance >= 0;
}

}  // namespace tolk
