#include "train/plan/length_cap.h"

#include <algorithm>
#include <cmath>

namespace tolk {
namespace {

constexpr size_t kPairsForOneOver = 1000;
constexpr size_t kMostPairs = 200'000;
constexpr int64_t kSpareTokens = 2;
// Over the corpus's mean, so that sentences longer than its own have room in proportion.
constexpr double kSpareRatio = 1.25;

void for_sampled_pairs(const EncodedCorpus& corpus, const auto& visit) {
  for (size_t i = 0; i < corpus.size(); i += 1 + (corpus.size() / kMostPairs)) visit(corpus[i]);
}

int extra_tokens_needed(const EncodedCorpus& corpus, const DecodingOptions& options) {
  std::vector<int64_t> extras;
  for_sampled_pairs(corpus, [&](const Example& pair) {
    extras.push_back(std::ssize(pair.target) -
                     static_cast<int64_t>(options.scaled_length(pair.source.size())));
  });
  const auto last_let_through =
      extras.end() - 1 - static_cast<ptrdiff_t>(extras.size() / kPairsForOneOver);
  std::ranges::nth_element(extras, last_let_through);
  return static_cast<int>(std::max<int64_t>(*last_let_through, 0) + kSpareTokens);
}

}  // namespace

void learn_length_cap(const EncodedCorpus& corpus, DecodingOptions& options) {
  if (corpus.size() < kPairsForOneOver) return;
  double sources = 0;
  double targets = 0;
  for_sampled_pairs(corpus, [&](const Example& pair) {
    sources += static_cast<double>(pair.source.size());
    targets += static_cast<double>(pair.target.size());
  });
  options.max_length_ratio =
      std::min(1000.0, std::ceil(100 * kSpareRatio * targets / sources) / 100);
  options.max_extra_tokens = extra_tokens_needed(corpus, options);
}

void widen_length_cap(const EncodedCorpus& corpus, DecodingOptions& options) {
  options.max_extra_tokens =
      std::max(options.max_extra_tokens, extra_tokens_needed(corpus, options));
}

}  // namespace tolk
