#include "translate/document_translation.h"

namespace tolk {

std::vector<Segment> segments_of(const Document& document, const std::string& language_tag) {
  std::vector<Segment> segments;
  segments.reserve(document.segments.size());
  for (const SourceSegment& one : document.segments)
    segments.push_back({one.text, one.line, "", one.tags, language_tag});
  return segments;
}

std::string write_document(const Document& document, std::span<const SegmentResult> results,
                           const std::string& language, size_t rank) {
  std::vector<TargetSegment> targets;
  for (const SegmentResult& result : results) {
    const Translation& translation =
        result.translations[std::min(rank, result.translations.size() - 1)];
    TargetSegment& target = targets.emplace_back(MarkedText{translation.text, translation.tags});
    for (const Warning warning : translation.warnings) target.notes.push_back(describe(warning));
  }
  return document.write(targets, language);
}

std::vector<SegmentResult> translate_in_chunks(const TextTranslator& translator,
                                               std::span<const Segment> segments, size_t at_once,
                                               OutputOptions output,
                                               const BetweenSteps& between_steps) {
  std::vector<SegmentResult> results;
  while (results.size() < segments.size()) {
    const auto turn =
        segments.subspan(results.size(), std::min(at_once, segments.size() - results.size()));
    std::ranges::move(translator.translate(turn, output, between_steps),
                      std::back_inserter(results));
  }
  return results;
}

}  // namespace tolk
