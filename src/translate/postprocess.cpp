#include "translate/postprocess.h"

#include <algorithm>

#include "base/error.h"
#include "text/unicode.h"
#include "translate/mbr.h"
#include "translate/unknown_in_target.h"

namespace tolk {
namespace {

// For each of the segment's best `count` translations, which hypothesis of each sentence it has.
std::vector<std::vector<size_t>> best_choices(std::span<const SearchResult> found, size_t count) {
  struct Choice {
    double score;
    size_t before;  // among the choices for the sentences before
    size_t hypothesis;
  };
  std::vector<std::vector<Choice>> best{{Choice{}}};
  for (const SearchResult& sentence : found) {
    std::vector<Choice> next;
    for (size_t before = 0; before < best.back().size(); ++before) {
      for (size_t i = 0; i < sentence.hypotheses.size() && (before + 1) * (i + 1) <= count; ++i) {
        next.push_back({best.back()[before].score + sentence.hypotheses[i].score, before, i});
      }
    }
    std::ranges::stable_sort(next, std::greater(), &Choice::score);
    next.resize(std::min(next.size(), count));
    best.push_back(std::move(next));
  }
  std::vector<std::vector<size_t>> choices(best.back().size(), std::vector<size_t>(found.size()));
  for (size_t rank = 0; rank < choices.size(); ++rank) {
    for (size_t sentence = found.size(), at = rank; sentence > 0;
         at = best[sentence--][at].before) {
      choices[rank][sentence - 1] = best[sentence][at].hypothesis;
    }
  }
  return choices;
}

// The same for minimum Bayes risk. A sentence that runs out of samples has its best again.
std::vector<std::vector<size_t>> mbr_choices(std::span<const SearchResult> found, size_t count,
                                             const Tokenizer& target) {
  std::vector<std::vector<size_t>> ranked;
  size_t most = 0;
  for (const SearchResult& sentence : found) {
    std::vector<std::string> samples;
    samples.reserve(sentence.hypotheses.size());
    for (const Hypothesis& sample : sentence.hypotheses)
      samples.push_back(target.decode(sample.tokens));
    ranked.push_back(rank_by_expected_chrf(samples));
    most = std::max(most, ranked.back().size());
  }
  std::vector<std::vector<size_t>> choices(std::min(count, most));
  for (size_t rank = 0; rank < choices.size(); ++rank) {
    for (const auto& order : ranked) choices[rank].push_back(order[rank < order.size() ? rank : 0]);
  }
  return choices;
}

// Chinese and Japanese put no space after a sentence.
bool needs_space(std::string_view before) {
  constexpr size_t kLongestCharacter = 4;
  const auto end = before.substr(before.size() - std::min(before.size(), kLongestCharacter));
  return !end.empty() && !is_wide_punctuation(to_code_points(end).back());
}

void append(Translation& translation, const Sentence& sentence, const Hypothesis& hypothesis,
            const Postprocessor& how) {
  const SpelledTokens target =
      spell_unknown(how.model, how.tokenizers, how.config, sentence, hypothesis.tokens);
  const std::string text = decode_with(how.tokenizers.target(), target.tokens, target.unknown);
  // A single space between sentences, or none, is the target script's to choose.
  const std::string& given = sentence.before;
  const bool is_kept = translation.text.empty() || (!given.empty() && given != " ");
  const bool spaced = is_kept || needs_space(translation.text);
  if (how.output.alignment && !text.empty()) {
    // Each word of a sentence has a link, so the last link tells how many there are.
    const std::string copied = normalize(given);
    const int first_word =
        (translation.alignment.empty() ? 0
                                       : translation.alignment.back().second + (spaced ? 1 : 0)) +
        (copied.empty() ? 0 : 1 + static_cast<int>(std::ranges::count(copied, ' ')));
    for (const auto& [from, to] : align_words(how.model, how.tokenizers, sentence, target)) {
      translation.alignment.emplace_back(sentence.first_word + from, first_word + to);
    }
  }
  if (spaced) translation.text += is_kept ? given : " ";
  // A poor model may write nothing but spaces; the source is then more use than an empty line.
  translation.text +=
      text.empty() ? decode_with(how.tokenizers.source(), sentence.query.source, sentence.unknown)
                   : text;
  translation.score += hypothesis.score;
}

}  // namespace

SegmentResult Postprocessor::join(const SplitSegment& segment,
                                  std::span<const SearchResult> found) const {
  if (segment.sentences.empty()) return {{{segment.rest}}};
  SegmentResult result;
  for (const SearchResult& one : found) {
    if (one.hypotheses.empty()) fail("the model's scores are not finite; its training diverged");
    result.steps += one.steps;
  }
  std::vector<std::vector<size_t>> choices;
  if (config.decoding.mbr_samples > 0) {
    choices = mbr_choices(found, output.count, tokenizers.target());
  } else if (config.decoding.temperature > 0) {
    for (int sample = 0; sample < output.count; ++sample)
      choices.emplace_back(found.size(), sample);
  } else {
    choices = best_choices(found, output.count);
  }
  for (const std::vector<size_t>& choice : choices) {
    Translation& translation = result.translations.emplace_back();
    for (size_t i = 0; i < found.size(); ++i) {
      const Hypothesis& hypothesis = found[i].hypotheses[choice[i]];
      append(translation, segment.sentences[i], hypothesis, *this);
      translation.is_capped |= hypothesis.tokens.size() >= found[i].length_cap;
    }
    translation.text += segment.rest;
  }
  return result;
}

}  // namespace tolk
