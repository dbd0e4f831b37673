#include "sweeps/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "metrics/bleu.h"
#include "metrics/chrf.h"
#include "metrics/diagnosis.h"
#include "metrics/significance.h"
#include "store/history.h"
#include "store/model_folder.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr int kResamples = 1000;
constexpr uint64_t kResamplingSeed = 12345;  // as `tolk score` has it

// A character of a script without spaces counts as a word.
int count_words(const std::string& line) {
  int words = 0;
  char32_t before = ' ';
  for (const char32_t character : to_code_points(normalize(line))) {
    words += before == ' ' || is_unspaced(character) ? 1 : 0;
    before = character;
  }
  return words;
}

// The trials are scored on the same resampled test sets, so their mean can be resampled too.
SystemScores measure(const System& system, const TestSet& test, metrics::Bootstrap& mean) {
  using namespace metrics;
  const std::span<const Lines> references(&test.references, 1);
  const Metric words = bleu({.tokenizer = fitting_tokenizer(test.language, references)});
  const Metric characters = chrf();
  const std::vector<LengthBucket> buckets = length_buckets(test);
  const double share = 1 / static_cast<double>(system.trials.size());
  SystemScores system_score;
  system_score.parameters = open_model_folder(system.trials.front().run).count_parameters();
  system_score.bleu_by_length.resize(buckets.size());
  mean = {0, std::vector<double>(kResamples)};
  for (const Trial& trial : system.trials) {
    const std::vector<Counts> segments = count_segments(words, trial.translations, references);
    const Bootstrap scores = bootstrap(words, segments, kResamples, kResamplingSeed);
    system_score.bleu_by_trial.push_back(scores.observed);
    mean.observed += share * scores.observed;
    for (int i = 0; i < kResamples; ++i) mean.resampled[i] += share * scores.resampled[i];
    for (size_t i = 0; i < buckets.size(); ++i) {
      Counts sum(segments.front().size());
      for (const size_t line : buckets[i].lines) add(sum, segments[line]);
      system_score.bleu_by_length[i] += share * words.score(sum);
    }
    system_score.chrf +=
        share * characters.score(total(count_segments(characters, trial.translations, references)));
    system_score.perplexity += share * trial.perplexity;
    const Curve seconds = read_curve(trial.run, "train_seconds");
    if (!seconds.empty()) system_score.train_seconds += share * seconds.back().second;
  }
  system_score.bleu = mean.observed;
  system_score.bleu_interval = confidence_interval(mean).half_width;
  return system_score;
}

}  // namespace

std::vector<LengthBucket> length_buckets(const TestSet& test) {
  std::vector<int> lengths(test.sources.size());
  std::ranges::transform(test.sources, lengths.begin(), count_words);
  std::vector<int> sorted = lengths;
  std::ranges::sort(sorted);
  std::vector<int> limits = test.length_limits;
  if (limits.empty()) {
    for (size_t quarter = 1; quarter < 4; ++quarter)
      limits.push_back(sorted[quarter * sorted.size() / 4]);
  }
  limits.push_back(sorted.back());
  std::vector<LengthBucket> buckets;
  int least = sorted.front();
  for (const int most : limits) {
    LengthBucket bucket{least == most ? std::to_string(most) : fmt::format("{}-{}", least, most),
                        {}};
    for (size_t line = 0; line < lengths.size(); ++line) {
      if (lengths[line] >= least && lengths[line] <= most) bucket.lines.push_back(line);
    }
    if (!bucket.lines.empty()) buckets.push_back(std::move(bucket));
    least = std::max(least, most + 1);
  }
  return buckets;
}

std::vector<std::optional<SystemScores>> score_systems(const Comparison& comparison) {
  std::vector<std::optional<SystemScores>> system_scores(comparison.systems.size());
  std::vector<metrics::Bootstrap> scores(system_scores.size());
  for (size_t i = 0; i < system_scores.size(); ++i) {
    if (comparison.systems[i].trials.empty()) continue;
    SystemScores system_score = measure(comparison.systems[i], comparison.test, scores[i]);
    if (i > 0 && system_scores[0])
      system_score.p_value = metrics::bootstrap_p_value(scores[0], scores[i]);
    system_scores[i] = std::move(system_score);
  }
  return system_scores;
}

}  // namespace tolk
