#pragma once

#include "search/search_batch.h"
#include "translate/alignment.h"
#include "translate/segment.h"

namespace tolk {

struct Translation {
  std::string text;
  double score = 0;  // the search's score, summed over the segment's sentences
  Alignment alignment{};
  bool is_capped = false;  // a sentence of it was ended by the length cap
};

struct SegmentResult {
  std::vector<Translation> translations;  // at least one; best first, unless they are samples
  int steps = 0;                          // of the decoder
};

constexpr int kMostTranslations = 1000;  // of one segment

struct OutputOptions {
  int count = 1;
  bool alignment = false;
};

// Detokenises the hypotheses for a segment's sentences, and joins them.
struct Postprocessor {
  const Transformer& model;  // for alignments
  const Tokenizers& tokenizers;
  const ModelConfig& config;
  OutputOptions output;

  SegmentResult join(const SplitSegment& segment, std::span<const SearchResult> found) const;
};

}  // namespace tolk
