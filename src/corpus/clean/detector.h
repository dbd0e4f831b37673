#pragma once

#include <optional>

#include "corpus/clean/classifier.h"
#include "corpus/clean/noise.h"
#include "corpus/clean/pair_features.h"

namespace tolk::clean {

// Learns from a noisy sample alone what its good pairs are like. See docs/corpora.md.
class NoiseDetector {
 public:
  static constexpr size_t kLeastPairs = 200;

  explicit NoiseDetector(std::span<const WordsPair> sample);

  // For a pair of the sample, by statistics that it had no part in.
  Noise judge(size_t index) const { return verdicts_[index]; }
  // For any other.
  Noise judge(const WordsPair& pair) const;

 private:
  using Posterior = std::array<float, kNoiseReasons.size()>;

  void learn(std::span<const WordsPair> sample);
  void find_other_languages(std::span<const WordsPair> sample);
  void fit(std::vector<Classifier::Example> examples);
  Posterior posterior(const Features& features) const;

  std::optional<PairStatistics> statistics_;
  std::optional<Classifier> classifier_;
  Posterior prior_{};
  Posterior trained_prior_{};  // of the classifier's examples
  std::vector<bool> is_trusted_;
  std::vector<Noise> known_;  // without the classifier
  std::vector<Noise> verdicts_;
};

}  // namespace tolk::clean
