#include "corpus/ibm_model1.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tolk {

std::vector<Example> even_sample(const EncodedCorpus& corpus) {
  constexpr double kMostTokenPairs = 40e6;  // of a source and a target token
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

void IbmModel1::for_targets_with(size_t source, const auto& visit) {
  constexpr size_t kAhead = 4;
  const std::vector<Occurrence>& all = occurrences_[source];
  for (size_t i = 0; i < all.size(); ++i) {
    // A token's pairs lie far apart.
    const Occurrence& later = all[std::min(i + kAhead, all.size() - 1)];
    for (uint32_t at = later.begin; at < later.end; at += 64 / sizeof(TargetToken))
      __builtin_prefetch(&targets_[at]);
    const auto [begin, end, own] = all[i];
    for (auto& [target, place, total] : std::span(targets_).subspan(begin, end - begin))
      visit(target, std::min(own, place) / std::max(own, place), total);
  }
}

IbmModel1::IbmModel1(std::span<const Example> pairs, int source_size, int target_size,
                     float tension)
    : occurrences_(source_size),
      table_(source_size),
      alignments_(source_size),
      spread_(target_size) {
  constexpr int kIterations = 3;
  const auto place_of = [&](size_t position, size_t length) {
    return std::exp(tension * (static_cast<float>(position) + 0.5F) / static_cast<float>(length));
  };
  for (const auto& [source, target] : pairs) {
    const auto begin = static_cast<uint32_t>(targets_.size());
    for (size_t i = 0; i < target.size(); ++i)
      targets_.push_back({target[i], place_of(i, target.size())});
    const auto end = static_cast<uint32_t>(targets_.size());
    for (size_t i = 0; i < source.size(); ++i)
      occurrences_[source[i]].push_back({begin, end, place_of(i, source.size())});
  }
  for (size_t source = 0; source < table_.size(); ++source) {
    for_targets_with(source, [&](Token target, float prior, float& total) {
      total += prior;
      if (std::exchange(spread_[target], 1) == 0) table_[source].push_back({target, 1});
    });
    for (const WeightedToken& one : table_[source]) spread_[one.token] = 0;
    table_[source].shrink_to_fit();
  }
  for (int i = 0; i < kIterations; ++i) {
    if (i > 0) sum_over_sources();
    estimate();
  }
}

void IbmModel1::sum_over_sources() {
  for (TargetToken& target : targets_) target.total = 1e-20F;
  for (size_t source = 0; source < table_.size(); ++source) {
    for (const auto& [target, weight] : table_[source]) spread_[target] = weight;
    for_targets_with(
        source, [&](Token target, float prior, float& total) { total += prior * spread_[target]; });
  }
}

void IbmModel1::estimate() {
  for (size_t source = 0; source < table_.size(); ++source) {
    for (const WeightedToken& one : table_[source]) spread_[one.token] = 0;
    for_targets_with(
        source, [&](Token target, float prior, float& total) { spread_[target] += prior / total; });
    float sum = 0;
    for (auto& [target, weight] : table_[source]) sum += weight *= spread_[target];
    for (WeightedToken& one : table_[source]) one.weight /= sum;
    alignments_[source] = sum;
  }
}

}  // namespace tolk
