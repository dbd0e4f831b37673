#pragma once

#include "documents/document.h"
#include "translate/text_translator.h"

namespace tolk {

// Numbered by their lines in the file.
std::vector<Segment> segments_of(const Document& document, const std::string& language_tag = "");

// With each segment's translation of that rank, or else its last.
std::string write_document(const Document& document, std::span<const SegmentResult> results,
                           const std::string& language, size_t rank = 0);

// At most `at_once` at a time, which bounds the memory and the share of a server's queue.
std::vector<SegmentResult> translate_in_chunks(const TextTranslator& translator,
                                               std::span<const Segment> segments, size_t at_once,
                                               OutputOptions output,
                                               const BetweenSteps& between_steps = {});

}  // namespace tolk
