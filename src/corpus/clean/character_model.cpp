#include "corpus/clean/character_model.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace tolk::clean {
namespace {

constexpr size_t kOrder = 4;

}  // namespace

// visit(context's length, context's slot, n-gram's slot), for each character and for the end.
void CharacterModel::for_each_ngram(std::u32string_view text, const auto& visit) {
  for (size_t at = 0; at <= text.size(); ++at) {
    const char32_t next = at < text.size() ? text[at] : U'\n';
    uint64_t context = 0;
    for (size_t length = 0; length < kOrder; ++length) {
      visit(length, context % kSlots, Random(~context + next).next() % kSlots);
      context = Random(context + (at > length ? text[at - length - 1] : U'\n')).next();
    }
  }
}

void CharacterModel::count(std::u32string_view text, float weight) {
  for_each_ngram(text, [&](size_t /*length*/, size_t context, size_t ngram) {
    counts_[context] += weight;
    counts_[ngram] += weight;
  });
}

CharacterModel::LogProbability CharacterModel::score(std::u32string_view text) const {
  constexpr float kUnseen = 1e-3F;
  constexpr float kPriorCount = 10;  // spread as the shorter context has it
  constexpr float kLeast = -8;       // so that one odd sign does not decide
  LogProbability result;
  float probability = 0;
  for_each_ngram(text, [&](size_t length, size_t context, size_t ngram) {
    if (length == 0) probability = kUnseen;
    // Two n-grams may share a slot.
    probability = (std::min(counts_[ngram], counts_[context]) + (kPriorCount * probability)) /
                  (counts_[context] + kPriorCount);
    if (length + 1 < kOrder) return;
    result.ending = std::max(std::log(probability), kLeast);
    result.mean += result.ending / static_cast<float>(text.size() + 1);
  });
  return result;
}

}  // namespace tolk::clean
