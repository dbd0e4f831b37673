#include "corpus/shortlist.h"

#include <algorithm>
#include <numeric>

namespace tolk {
namespace {

constexpr size_t kFrequentTokens = 300;
constexpr size_t kTranslationsOfAToken = 100;
constexpr int kIterations = 3;
// Pairs of a source and a target token. This bounds the time, to about two seconds, and the memory.
constexpr double kMostTokenPairs = 40e6;

struct Translation {
  Token token;
  float weight;
};

// The `count` heaviest, and of equals the lower token.
Tokens best_of(std::vector<Translation> all, size_t count) {
  const auto end = all.begin() + static_cast<ptrdiff_t>(std::min(count, all.size()));
  std::ranges::partial_sort(all, end, {},
                            [](Translation one) { return std::pair(-one.weight, one.token); });
  Tokens tokens;
  std::ranges::transform(all.begin(), end, std::back_inserter(tokens), &Translation::token);
  return tokens;
}

std::vector<Example> even_sample(const EncodedCorpus& corpus) {
  const double mean_length =
      static_cast<double>(corpus.target_tokens()) / static_cast<double>(corpus.size());
  const double pairs =
      1.3 * mean_length * static_cast<double>(corpus.target_tokens());  // lengths vary
  const double step = std::max(1.0, pairs / kMostTokenPairs);
  std::vector<Example> sample;
  const auto place = [&](size_t i) { return static_cast<size_t>(static_cast<double>(i) * step); };
  for (size_t i = 0; place(i) < corpus.size(); ++i) sample.push_back(corpus[place(i)]);
  return sample;
}

// p(target token | source token) by EM (Brown et al. 1993). It goes source token by source token,
// so that each one's probabilities can be spread out in an array and need no hashing.
class IbmModel1 {
 public:
  IbmModel1(std::vector<Example> pairs, const Vocabularies& vocabularies)
      : pairs_(std::move(pairs)),
        pairs_with_(vocabularies.source_size),
        table_(vocabularies.source_size),
        spread_(vocabularies.target_size) {
    for (uint32_t i = 0; i < pairs_.size(); ++i) {
      for (const Token token : pairs_[i].source) pairs_with_[token].push_back(i);
      first_target_.push_back(totals_.size());
      totals_.insert(totals_.end(), pairs_[i].target.size(),
                     static_cast<float>(pairs_[i].source.size()));
    }
    for (size_t source = 0; source < table_.size(); ++source) {
      for_targets_with(source, [&](Token target, float& /*total*/) {
        if (std::exchange(spread_[target], 1) == 0) table_[source].push_back({target, 1});
      });
      for (const Translation& one : table_[source]) spread_[one.token] = 0;
      table_[source].shrink_to_fit();
    }
    for (int i = 0; i < kIterations; ++i) {
      if (i > 0) sum_over_sources();
      estimate();
    }
  }

  const std::vector<Translation>& translations_of(Token source) const { return table_[source]; }

 private:
  void for_targets_with(size_t source, const auto& visit) {
    for (const uint32_t i : pairs_with_[source]) {
      float* total = totals_.data() + first_target_[i];
      for (const Token target : pairs_[i].target) visit(target, *total++);
    }
  }

  void sum_over_sources() {
    std::ranges::fill(totals_, 1e-20F);
    for (size_t source = 0; source < table_.size(); ++source) {
      for (const auto& [target, weight] : table_[source]) spread_[target] = weight;
      for_targets_with(source, [&](Token target, float& total) { total += spread_[target]; });
    }
  }

  void estimate() {
    for (size_t source = 0; source < table_.size(); ++source) {
      for (const Translation& one : table_[source]) spread_[one.token] = 0;
      for_targets_with(source, [&](Token target, float& total) { spread_[target] += 1 / total; });
      float sum = 0;
      for (auto& [target, weight] : table_[source]) sum += weight *= spread_[target];
      for (Translation& one : table_[source]) one.weight /= sum;
    }
  }

  std::vector<Example> pairs_;
  std::vector<std::vector<uint32_t>> pairs_with_;  // each source token
  std::vector<std::vector<Translation>> table_;    // of each source token
  std::vector<size_t> first_target_;               // of each pair, in totals_
  std::vector<float> totals_;  // for each target token: its probability, summed over its source
  std::vector<float> spread_;  // [target vocabulary]
};

}  // namespace

Tokens Shortlist::tokens_for(const Tokens& source) const {
  Tokens tokens = frequent;
  for (const Token token : source) {
    const auto row = translations.begin() + (int64_t{token} * width);
    tokens.insert(tokens.end(), row, row + width);
  }
  return tokens;
}

Shortlist learn_shortlist(const EncodedCorpus& corpus, const Vocabularies& vocabularies,
                          bool is_joint) {
  std::vector<Example> sample = even_sample(corpus);
  std::vector<Translation> counts(vocabularies.target_size);
  for (Token token = 0; token < vocabularies.target_size; ++token) counts[token].token = token;
  for (const Example& pair : sample) {
    for (const Token token : pair.target) ++counts[token].weight;
  }
  Shortlist shortlist{best_of(counts, kFrequentTokens), kTranslationsOfAToken, {}};
  std::vector<bool> is_frequent(vocabularies.target_size);
  for (const Token token : shortlist.frequent) is_frequent[token] = true;
  const IbmModel1 model(std::move(sample), vocabularies);
  for (Token source = 0; source < vocabularies.source_size; ++source) {
    std::vector<Translation> others = model.translations_of(source);
    std::erase_if(others, [&](Translation one) { return is_frequent[one.token]; });
    Tokens row = best_of(std::move(others), kTranslationsOfAToken);
    if (is_joint) row.insert(row.begin(), source);
    row.resize(kTranslationsOfAToken, vocabularies.special.eos);
    shortlist.translations.insert(shortlist.translations.end(), row.begin(), row.end());
  }
  return shortlist;
}

}  // namespace tolk
