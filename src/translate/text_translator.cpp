#include "translate/text_translator.h"

#include <ATen/Parallel.h>

#include "base/error.h"
#include "text/language_tags.h"

namespace tolk {
namespace {

void for_each_segment(size_t count, const auto& work) {
  constexpr int64_t kSegmentsWorthAThread = 16;
  at::parallel_for(0, static_cast<int64_t>(count), kSegmentsWorthAThread,
                   [&](int64_t begin, int64_t end) {
                     for (int64_t i = begin; i < end; ++i) work(i);
                   });
}

}  // namespace

TextTranslator::TextTranslator(Ensemble ensemble, Tokenizers tokenizers, ModelConfig config,
                               std::shared_ptr<const Glossary> glossary)
    : preprocessor_{std::move(tokenizers), std::move(config), ensemble.max_length(),
                    std::move(glossary), ""},
      scheduler_(std::make_shared<Scheduler>(std::move(ensemble), preprocessor_.config.decoding)) {
  preprocessor_.language_tag = find_language_tag(preprocessor_.tokenizers.source(),
                                                 preprocessor_.config.decoding.target_language);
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

TextTranslator TextTranslator::with_gates(HeadGates gates) const {
  return {{ensemble().models, std::move(gates), ensemble().shortlist},
          tokenizers(),
          config(),
          preprocessor_.glossary};
}

TextTranslator TextTranslator::with_glossary(Glossary glossary) const {
  if (glossary.entries().empty()) return *this;
  for (const Glossary::Entry& entry : glossary.entries()) {
    if (!encode_term(tokenizers().target(), entry.target).empty()) continue;
    refuse("{}:{}: the model's subwords cannot spell '{}'", glossary.name(), entry.line,
           entry.target);
  }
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
  const std::vector<SearchResult> found = search(parts, between_steps);
  std::vector<size_t> first{0};
  for (const SplitSegment& part : parts) first.push_back(first.back() + part.sentences.size());
  std::vector<SegmentResult> results(segments.size());
  for_each_segment(segments.size(), [&](size_t i) {
    results[i] =
        join(parts[i], std::span(found).subspan(first[i], first[i + 1] - first[i]), output);
  });
  return results;
}

std::vector<SearchResult> TextTranslator::search(std::span<const SplitSegment> segments,
                                                 const BetweenSteps& between_steps) const {
  std::vector<const Query*> queries;
  for (const SplitSegment& segment : segments) {
    for (const Sentence& sentence : segment.sentences) queries.push_back(&sentence.query);
  }
  return scheduler_->search(queries, between_steps);
}

SegmentResult TextTranslator::join(const SplitSegment& segment, std::span<const SearchResult> found,
                                   OutputOptions output) const {
  return Postprocessor{*ensemble().models.front(), tokenizers(), config(), output}.join(segment,
                                                                                        found);
}

}  // namespace tolk
