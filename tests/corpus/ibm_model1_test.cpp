#include "corpus/ibm_model1.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "base/random.h"

namespace tolk::test {
namespace {

constexpr int kSize = 9;
using Table = std::array<std::array<double, kSize>, kSize>;  // [source][target]

double place(size_t position, size_t length) {
  return (static_cast<double>(position) + 0.5) / static_cast<double>(length);
}

// The expected alignments after three rounds of EM, sentence by sentence as in a textbook.
Table slow_counts(const std::vector<Example>& pairs, double tension) {
  Table probability;
  for (auto& row : probability) row.fill(1);
  Table counts{};
  for (int round = 0; round < 3; ++round) {
    counts = {};
    for (const auto& [source, target] : pairs) {
      for (size_t j = 0; j < target.size(); ++j) {
        std::vector<double> weights;
        double sum = 0;
        for (size_t i = 0; i < source.size(); ++i) {
          const double apart = place(i, source.size()) - place(j, target.size());
          sum += weights.emplace_back(probability[source[i]][target[j]] *
                                      std::exp(-tension * std::abs(apart)));
        }
        for (size_t i = 0; i < source.size(); ++i) counts[source[i]][target[j]] += weights[i] / sum;
      }
    }
    for (int source = 0; source < kSize; ++source) {
      double sum = 0;
      for (const double count : counts[source]) sum += count;
      for (int target = 0; target < kSize; ++target)
        probability[source][target] = counts[source][target] / sum;
    }
  }
  return counts;
}

}  // namespace

TEST_CASE("IBM model 1 has the alignments of its slow twin") {
  const float tension = GENERATE(0.0F, 3.0F);
  Random random(1);
  std::vector<Tokens> sentences(60);
  for (Tokens& sentence : sentences) {
    sentence.resize(1 + random.below(6));
    for (Token& token : sentence) token = static_cast<Token>(random.below(kSize));
  }
  std::vector<Example> pairs;
  for (size_t i = 0; i < sentences.size(); i += 2)
    pairs.push_back({sentences[i], sentences[i + 1]});

  const IbmModel1 model(pairs, kSize, kSize, tension);
  const Table expected = slow_counts(pairs, tension);
  for (Token source = 0; source < kSize; ++source) {
    std::array<double, kSize> counts{};
    for (const auto& [target, probability] : model.translations_of(source))
      counts[target] = probability * model.alignments_of(source);
    for (Token target = 0; target < kSize; ++target)
      CHECK(std::abs(counts[target] - expected[source][target]) < 1e-4);
  }
}

}  // namespace tolk::test
