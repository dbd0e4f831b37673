#pragma once

#include <algorithm>

#include "metrics/warnings.h"
#include "text/marked_text.h"

namespace tolk {

// Pairs of a source word and a target word, counted from 0 by spaces.
using Alignment = std::vector<std::pair<int, int>>;

// A subword of a translation, and the source's that has the largest share in it.
struct Link {
  ByteRange source;
  ByteRange target;
  float share;
};

// Its tags are the segment's own.
struct Translation : MarkedText {
  double score = 0;  // the search's score, summed over the segment's sentences
  Alignment alignment{};
  std::vector<Link> links{};
  std::vector<Warning> warnings{};

  bool has(Warning warning) const { return std::ranges::count(warnings, warning) > 0; }
};

struct SegmentResult {
  std::vector<Translation> translations;  // at least one; best first, unless they are samples
  int steps = 0;                          // of the decoder
};

constexpr int kMostTranslations = 1000;  // of one segment

struct OutputOptions {
  int count = 1;
  bool alignment = false;
  bool checks_text = false;  // for the warnings that the search does not know of
};

}  // namespace tolk
