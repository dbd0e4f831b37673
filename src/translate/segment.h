#pragma once

#include <string>

#include "search/constraints.h"
#include "translate/unknown_text.h"

namespace tolk {

// A stretch of a segment whose translation is given, as a glossary's term is.
struct Span {
  ByteRange bytes;
  std::string translation;
};

// What every front end hands to the translator: a line, as it was written, and its spans.
struct Segment {
  std::string text;
  int64_t number = 0;    // from 1, for messages and for sampling
  std::string prefix{};  // the translation starts with this
  std::vector<Span> spans{};
};

// What is searched for at once: a sentence of a segment, or a piece of one that is too long. Bytes
// are those of the segment's own text, before it was normalised.
struct Sentence {
  Query query;
  ByteRange bytes;
  std::vector<ByteRange> token_bytes;  // for each of query.source
  int first_word = 0;                  // counted by spaces
  std::string before{};                // white space, and any sentences that are copied
  std::vector<UnknownText> unknown{};
};

struct SplitSegment {
  std::vector<Sentence> sentences;  // none if there is nothing to translate
  std::string rest{};               // likewise after them, or else the whole segment
};

}  // namespace tolk
