#include "corpus/clean/detector.h"

#include <algorithm>
#include <numeric>

#include "corpus/clean/minority_language.h"

namespace tolk::clean {
namespace {

constexpr int kRounds = 3;
constexpr size_t kFolds = 16;
constexpr size_t kExamplesOfEach = 6000;
constexpr size_t kKinds = kNoiseReasons.size();

// By the text, so that a pair's duplicates cannot vouch for it.
size_t fold_of(const WordsPair& pair) { return std::hash<std::u32string>()(pair[0].text) % kFolds; }

Noise verdict_of(std::span<const float> posterior) {
  // A bad pair does more harm than a good one does good.
  constexpr float kLeastChance = 0.75F;
  if (posterior[0] >= kLeastChance) return Noise::none;
  return static_cast<Noise>(std::ranges::max_element(posterior.subspan(1)) - posterior.begin());
}

}  // namespace

NoiseDetector::NoiseDetector(std::span<const WordsPair> sample)
    : is_trusted_(sample.size(), true), known_(sample.size()), verdicts_(sample.size()) {
  learn(sample);
  find_other_languages(sample);
  for (int round = 1; round < kRounds; ++round) learn(sample);
}

// Swapped pairs would form a group too, so they have been found first.
void NoiseDetector::find_other_languages(std::span<const WordsPair> sample) {
  std::vector<const WordsPair*> pairs;
  for (size_t i = 0; i < sample.size(); ++i) {
    if (verdicts_[i] != Noise::swapped) pairs.push_back(&sample[i]);
  }
  for (const size_t side : {0, 1}) {
    const std::vector<bool> is_foreign = find_minority_language(pairs, side);
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (!is_foreign[i]) continue;
      known_[pairs[i] - sample.data()] = side == 0 ? Noise::foreign_source : Noise::foreign_target;
      is_trusted_[pairs[i] - sample.data()] = false;
    }
  }
}

// Noise in the statistics makes more of its kind look good, so each round trusts only the pairs
// that the last had no doubt of.
void NoiseDetector::learn(std::span<const WordsPair> sample) {
  std::vector<const WordsPair*> trusted;
  std::array<std::vector<size_t>, kFolds> folds;
  for (size_t i = 0; i < sample.size(); ++i) {
    if (is_trusted_[i]) trusted.push_back(&sample[i]);
    folds[fold_of(sample[i])].push_back(i);
  }
  statistics_.emplace(trusted);

  Random random(0);
  const size_t repeats = std::clamp<size_t>(kExamplesOfEach / sample.size(), 1, 10);
  std::vector<Features> measured(sample.size());
  std::vector<Classifier::Example> examples;
  for (std::vector<size_t>& fold : folds) {
    std::vector<size_t> good;
    std::ranges::copy_if(fold, std::back_inserter(good), [&](size_t i) { return is_trusted_[i]; });
    for (const size_t i : good) statistics_->count(sample[i], -1);
    for (const size_t i : fold) {
      measured[i] = statistics_->measure(sample[i]);
      if (random.below(sample.size()) < 3 * kExamplesOfEach)
        examples.insert(examples.end(), repeats, {measured[i], static_cast<size_t>(known_[i])});
    }
    for (size_t made = 0; made < good.size() * repeats; ++made) {
      if (random.below(trusted.size()) >= kExamplesOfEach) continue;
      // A line slips to one nearby as often as to any.
      const size_t at = made % good.size();
      const size_t other =
          random.below(2) == 0 ? (at + 1) % good.size() : random.below(good.size());
      for (size_t kind = 1; kind < kKinds; ++kind) {
        examples.push_back({statistics_->measure(with_noise(sample[good[at]], sample[good[other]],
                                                            static_cast<Noise>(kind), random)),
                            kind});
      }
    }
    for (const size_t i : good) statistics_->count(sample[i], 1);
  }

  fit(std::move(examples));
  for (size_t i = 0; i < sample.size(); ++i) {
    const Posterior odds = posterior(measured[i]);
    verdicts_[i] = known_[i] == Noise::none ? verdict_of(odds) : known_[i];
    is_trusted_[i] = verdicts_[i] == Noise::none;
  }
}

// The corpus's own pairs are the examples of good ones, though some are not. So this is EM: each
// counts by the chance that it is good, and the share of each noise is estimated with that.
void NoiseDetector::fit(std::vector<Classifier::Example> examples) {
  constexpr int kEpochs = 16;
  constexpr float kLeastPrior = 0.002F;
  prior_.fill(0.07F);  // too high, as EM would not raise a share that is too low
  prior_[static_cast<size_t>(Noise::misaligned)] = 0.3F;  // the commonest, and the hardest to see
  prior_[0] = 1 - std::reduce(prior_.begin() + 1, prior_.end());
  classifier_.emplace(examples, kKinds);
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    trained_prior_.fill(1);
    for (const auto& example : examples) trained_prior_[example.label] += example.weight;
    classifier_->train(examples, 0.01F * static_cast<float>(kEpochs - epoch) / kEpochs);
    Posterior expected{};
    for (auto& [features, label, weight] : examples) {
      if (label != 0) continue;
      const Posterior odds = posterior(features);
      weight = odds[0];
      std::ranges::transform(expected, odds, expected.begin(), std::plus());
    }
    if (2 * epoch < kEpochs) continue;
    const float sum = std::reduce(expected.begin(), expected.end());
    prior_[0] = expected[0] / sum;
    for (size_t kind = 1; kind < kKinds; ++kind) {
      const auto known = static_cast<float>(std::ranges::count(known_, static_cast<Noise>(kind)));
      prior_[kind] = std::max((expected[kind] / sum) + (known / static_cast<float>(known_.size())),
                              kLeastPrior);
    }
  }
}

NoiseDetector::Posterior NoiseDetector::posterior(const Features& features) const {
  const std::vector<float> probabilities = classifier_.value().probabilities(features);
  Posterior odds;
  for (size_t kind = 0; kind < kKinds; ++kind)
    odds[kind] = probabilities[kind] * prior_[kind] / trained_prior_[kind];
  const float sum = std::reduce(odds.begin(), odds.end());
  for (float& one : odds) one /= sum;
  return odds;
}

Noise NoiseDetector::judge(const WordsPair& pair) const {
  return verdict_of(posterior(statistics_.value().measure(pair)));
}

}  // namespace tolk::clean
