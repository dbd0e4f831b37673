#pragma once

#include "search/search_batch.h"
#include "translate/draft.h"
#include "translate/translation.h"

namespace tolk {

// Turns the hypotheses for segments' sentences into the segments' translations.
struct Postprocessor {
  const ModelProbe& probe;
  const Tokenizers& tokenizers;
  const ModelConfig& config;

  // `found` has a result for each sentence of each segment.
  std::vector<SegmentResult> join(std::span<const SplitSegment> segments,
                                  std::span<const SearchResult> found, OutputOptions output) const;
  // For each sentence, the one hypothesis.
  std::vector<Draft> drafts(std::span<const Sentence* const> sentences,
                            std::span<const Tokens* const> targets) const;
  std::string text_of(const Sentence& sentence, const Tokens& target) const;
};

// On the intra-op threads, if there are enough to be worth it.
void for_each_segment(size_t count, const std::function<void(size_t)>& work);

}  // namespace tolk
