#include "corpus/symptoms.h"

#include <fmt/std.h>

#include <algorithm>
#include <cmath>

#include "corpus/directions.h"
#include "corpus/shifts.h"
#include "text/alphabet.h"

namespace tolk {
namespace {

using Warnings = std::vector<std::string>;

// The run of lines whose evidence has the greatest sum.
class Stretch {
 public:
  void add(double evidence, int64_t line) {
    if (sum_ <= 0) std::tie(sum_, start_) = std::pair(0.0, line);
    sum_ += evidence;
    if (sum_ > best) std::tie(best, first, last) = std::tuple(sum_, start_, line);
  }
  // Each line for it counts one, and each against it three.
  void vote(bool is_for, int64_t line) { add(is_for ? 1 : -3, line); }

  double best = 0;
  int64_t first = 0;
  int64_t last = 0;

 private:
  double sum_ = 0;
  int64_t start_ = 0;
};

// Tells a direction's source language from its target by pairs of bytes, as its first lines have
// them.
class SideProfile {
 public:
  explicit SideProfile(std::span<const PairView> start) {
    std::array<std::vector<float>, 2> counts;
    counts.fill(std::vector<float>(log_odds_.size(), 1));
    for (const PairView& pair : start) {
      for_each_bigram(pair.source, [&](size_t bigram) { ++counts[0][bigram]; });
      for_each_bigram(pair.target, [&](size_t bigram) { ++counts[1][bigram]; });
    }
    for (size_t i = 0; i < log_odds_.size(); ++i)
      log_odds_[i] = std::log(counts[0][i] / counts[1][i]);
    for (const PairView& pair : start) usual_ += score(pair) / static_cast<double>(start.size());
  }

  bool is_swapped(const PairView& pair) const { return score(pair) < -usual_ / 4; }

 private:
  static void for_each_bigram(std::string_view text, const auto& visit) {
    for (size_t i = 1; i < text.size(); ++i)
      visit((size_t{static_cast<uint8_t>(text[i - 1])} << 8) | static_cast<uint8_t>(text[i]));
  }
  double mean_log_odds(std::string_view text) const {
    float sum = 0;
    for_each_bigram(text, [&](size_t bigram) { sum += log_odds_[bigram]; });
    return sum / static_cast<double>(text.size() + 1);
  }
  double score(const PairView& pair) const {
    return mean_log_odds(pair.source) - mean_log_odds(pair.target);
  }

  std::vector<float> log_odds_ = std::vector<float>(1 << 16);
  double usual_ = 0;
};

// What Moses's tokeniser and subword-nmt leave behind.
class PreprocessingFinder {
 public:
  void add(std::string_view line, int64_t number) {
    const auto has = [&](std::string_view part) { return line.find(part) != line.npos; };
    if (has("&") && (has("&quot;") || has("&apos;") || has("&#39;"))) escaped_.add(1, number);
    if (has("@@ ")) subwords_.add(1, number);
    if (line.ends_with('.') && !line.ends_with("..")) tokenized_.vote(line.ends_with(" ."), number);
  }

  void report(const Path& file, double lines, Warnings& warnings) const {
    const auto warn = [&](const Stretch& found, double enough, const char* what) {
      if (found.best < std::max(enough, 1.0)) return;
      warnings.push_back(fmt::format(
          "{}: from about line {}, the text {}. tolk takes raw text, and would learn this form; "
          "undo it, unless you want that",
          file, found.first, what));
    };
    warn(escaped_, lines / 500, "has escapes such as &quot;");
    warn(subwords_, lines / 500, "is split into subwords by @@");
    warn(tokenized_, std::clamp(lines / 4, 2.0, 30.0),
         "is tokenised, with spaces before full stops");
  }

 private:
  Stretch escaped_;
  Stretch subwords_;
  Stretch tokenized_;
};

struct CorpusFindings {
  std::vector<PairView> start;
  double pairs = 0;
  std::optional<Shift> shift;
  Stretch swapped;
  std::array<PreprocessingFinder, 2> preprocessing;
};

// By the letters that only one of the two languages has.
bool are_languages_swapped(std::span<const PairView> start, const Languages& languages) {
  const std::array alphabets{Alphabet(languages.source), Alphabet(languages.target)};
  size_t right = 0;
  size_t wrong = 0;
  for (const PairView& pair : start) {
    for (const size_t side : {0, 1}) {
      const std::string_view text = side == 0 ? pair.source : pair.target;
      right += alphabets[side].has_letter_beyond(alphabets[1 - side], text) ? 1 : 0;
      wrong += alphabets[1 - side].has_letter_beyond(alphabets[side], text) ? 1 : 0;
    }
  }
  return wrong > 3 * right && 10 * wrong > start.size();
}

bool are_names_swapped(const CorpusOptions& corpus, const Languages& languages) {
  return languages.source != languages.target &&
         any_language_match(language_in_name(corpus.src), languages.target) == 2 &&
         any_language_match(language_in_name(corpus.tgt), languages.source) == 2;
}

void report(const CorpusFindings& found, const CorpusOptions& corpus, const Languages& languages,
            const Path& first_of_direction, Warnings& warnings) {
  if (found.shift) warnings.push_back(found.shift->describe(corpus.name()));
  if (found.swapped.best >= std::clamp(found.pairs / 2, 10.0, 25.0)) {
    warnings.push_back(fmt::format(
        "{}: from about line {} to {}, source and target seem swapped, against the start of {}",
        corpus.name(), found.swapped.first, found.swapped.last, first_of_direction.filename()));
  } else if (are_names_swapped(corpus, languages) ||
             are_languages_swapped(found.start, languages)) {
    warnings.push_back(fmt::format(
        "{}: from line 1, the sides seem swapped: the source looks like {}, and the target like {}",
        corpus.name(), language_name(languages.target), language_name(languages.source)));
  }
  found.preprocessing[0].report(corpus.name(), found.pairs, warnings);
  found.preprocessing[1].report(corpus.file.empty() ? corpus.tgt : corpus.file, found.pairs,
                                warnings);
}

}  // namespace

std::vector<std::string> find_symptoms(const Spool& text, const DataOptions& data,
                                       const ParallelText& valid) {
  constexpr size_t kStartPairs = 500;
  const auto corpora = data.training_corpora();
  std::vector<CorpusFindings> findings(corpora.size());
  text.for_each([&](const PairView& pair) {
    CorpusFindings& found = findings[pair.corpus];
    if (++found.pairs <= kStartPairs) found.start.push_back(pair);
    found.preprocessing[0].add(pair.source, pair.line);
    found.preprocessing[1].add(pair.target, pair.line);
  });

  const std::vector<Shift> shifts = find_shifts(text);
  for (int i = 0; i < std::ssize(corpora); ++i) findings[i].shift = clearest_shift(shifts, i);

  Warnings warnings;
  for (const Languages& direction : directions_of(data)) {
    const std::vector<bool> belongs = corpora_of(direction, data);
    const auto first = std::ranges::find(belongs, true) - belongs.begin();
    // A small corpus may turn within those.
    const std::span<const PairView> start = findings[first].start;
    const SideProfile profile(start.first((start.size() + 2) / 3));
    text.for_each([&](const PairView& pair) {
      if (belongs[pair.corpus])
        findings[pair.corpus].swapped.vote(profile.is_swapped(pair), pair.line);
    });
    for (size_t i = 0; i < corpora.size(); ++i) {
      // A model's output is no fault of the user's.
      if (belongs[i] && corpora[i].translate_with.empty())
        report(findings[i], corpora[i], direction, corpora[first].name(), warnings);
    }
    Stretch in_valid;
    for (const auto& [source, target, languages] : valid) {
      if (languages == direction) in_valid.vote(profile.is_swapped({source, target}), 0);
    }
    if (in_valid.best >= 10) {
      warnings.push_back(fmt::format("the validation set's sides seem swapped, against those of {}",
                                     corpora[first].name()));
    }
  }
  warnings.erase(std::ranges::unique(warnings).begin(), warnings.end());
  return warnings;
}

}  // namespace tolk
