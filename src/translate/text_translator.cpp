#include "translate/text_translator.h"

#include <deque>

#include "base/error.h"
#include "text/language_tags.h"
#include "text/trees.h"
#include "translate/terms.h"

namespace tolk {

TextTranslator::TextTranslator(Ensemble ensemble, Tokenizers tokenizers, ModelConfig config,
                               std::shared_ptr<const Glossary> glossary)
    : preprocessor_{std::move(tokenizers), std::move(config),
                    ensemble.max_length(), nullptr,
                    std::move(glossary),   ""},
      scheduler_(std::make_shared<Scheduler>(std::move(ensemble), preprocessor_.config.decoding)) {
  preprocessor_.language_tag = find_language_tag(preprocessor_.tokenizers.source(),
                                                 preprocessor_.config.decoding.target_language);
  if (preprocessor_.config.decoding.grammar == OutputGrammar::tree)
    preprocessor_.brackets = require_brackets(preprocessor_.tokenizers.target());
  preprocessor_.probe = std::make_shared<const ModelProbe>(
      scheduler_->ensemble().models.front(), preprocessor_.tokenizers, preprocessor_.config);
}

std::vector<std::string> TextTranslator::with_language_tags(
    std::span<const std::string> lines) const {
  std::vector<std::string> tagged;
  for (const std::string& line : lines) {
    tagged.push_back(with_language_tag(tokenizers().source(),
                                       preprocessor_.tag_for(line, std::ssize(tagged) + 1), line));
  }
  return tagged;
}

std::vector<std::string> TextTranslator::as_targets(std::span<const std::string> references,
                                                    std::span<const std::string> sources) const {
  if (config().decoding.grammar == OutputGrammar::tree)
    return with_words_as_leaves(references, sources);
  return {references.begin(), references.end()};
}

TextTranslator TextTranslator::with_gates(HeadGates gates) const {
  return {{ensemble().models, std::move(gates), ensemble().shortlist},
          tokenizers(),
          config(),
          preprocessor_.glossary};
}

TextTranslator TextTranslator::with_glossary(Glossary glossary) const {
  if (glossary.entries().empty()) return *this;
  if (!preprocessor_.brackets.empty()) refuse("a parser takes no glossary");
  glossary.set_language(config().src_lang);
  TextTranslator with_terms = *this;
  with_terms.preprocessor_.glossary = std::make_shared<const Glossary>(std::move(glossary));
  return with_terms;
}

TextTranslator TextTranslator::with_workers(WorkerOptions workers) const {
  TextTranslator shared = *this;
  shared.scheduler_ = std::make_shared<Scheduler>(ensemble(), config().decoding, workers);
  return shared;
}

std::vector<std::string> TextTranslator::translate(std::span<const std::string> lines) const {
  std::vector<Segment> segments;
  for (const std::string& line : lines) segments.push_back({line, std::ssize(segments) + 1});
  std::vector<std::string> texts;
  for (SegmentResult& result : translate(segments, {})) {
    texts.push_back(std::move(result.translations.front().text));
  }
  return texts;
}

std::vector<SegmentResult> TextTranslator::translate(std::span<const Segment> segments,
                                                     OutputOptions output,
                                                     const BetweenSteps& between_steps) const {
  std::vector<SplitSegment> parts(segments.size());
  for_each_segment(segments.size(), [&](size_t i) { parts[i] = split(segments[i], output.count); });
  std::vector<SearchResult> found = search(parts, between_steps);
  if (glossary() != nullptr) search_for_terms(parts, found, between_steps);
  return join(parts, found, output);
}

std::vector<SearchResult> TextTranslator::search(std::span<const SplitSegment> segments,
                                                 const BetweenSteps& between_steps) const {
  std::vector<const Query*> queries;
  for (const SplitSegment& segment : segments) {
    for (const Sentence& sentence : segment.sentences) queries.push_back(&sentence.query);
  }
  return scheduler_->search(queries, between_steps);
}

void TextTranslator::search_for_terms(std::span<const SplitSegment> segments,
                                      std::vector<SearchResult>& found,
                                      const BetweenSteps& between_steps) const {
  std::vector<const Sentence*> sentences;
  std::vector<SearchResult*> first_results;
  std::deque<Query> queries;
  std::vector<const Query*> pointers;
  auto result = found.begin();
  for (const SplitSegment& segment : segments) {
    for (const Sentence& sentence : segment.sentences) {
      SearchResult& first = *result++;
      const auto lacks_term = [&](const Hypothesis& one) {
        return !has_all_terms(sentence, postprocessor().text_of(sentence, one.tokens));
      };
      auto query = query_with_terms(sentence, tokenizers().target(), preprocessor_.max_length);
      if (!query || std::ranges::none_of(first.hypotheses, lacks_term)) continue;
      sentences.push_back(&sentence);
      first_results.push_back(&first);
      pointers.push_back(&queries.emplace_back(std::move(*query)));
    }
  }
  std::vector<SearchResult> again = scheduler_->search(pointers, between_steps);
  std::vector<const Tokens*> constrained;
  std::vector<const Tokens*> free;
  for (size_t i = 0; i < again.size(); ++i) {
    again[i].steps = first_results[i]->steps += again[i].steps;
    if (again[i].hypotheses.empty()) again[i] = *first_results[i];
    constrained.push_back(&again[i].hypotheses.front().tokens);
    free.push_back(&first_results[i]->hypotheses.front().tokens);
  }
  const std::array drafts{postprocessor().drafts(sentences, constrained),
                          postprocessor().drafts(sentences, free)};
  for (size_t i = 0; i < again.size(); ++i) {
    if (fits_terms_in(drafts[0][i], drafts[1][i])) *first_results[i] = std::move(again[i]);
  }
}

}  // namespace tolk
