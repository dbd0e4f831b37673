#pragma once

#include <string>

#include "search/constraints.h"
#include "text/marked_text.h"
#include "translate/unknown_text.h"

namespace tolk {

// What every front end hands to the translator: a line, as it was written, and its tags.
struct Segment {
  std::string text;
  int64_t number = 0;    // from 1, for messages and for sampling
  std::string prefix{};  // the translation starts with this
  std::vector<Tag> tags{};
  std::string language_tag{};  // in place of the translator's

  // Takes the text for a fragment of XML or HTML.
  void take_markup();
};

// From `begin` up to `end`, among tokens, subwords or tags.
struct IndexRange {
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin >= end; }
  bool contains(size_t index) const { return begin <= index && index < end; }
};

// What the model reads in place of a protected word, or of several with no space between them.
struct StandIn {
  ByteRange bytes;
  IndexRange tags;
  std::string text{};
};

// A glossary's term in a segment.
struct Term {
  ByteRange bytes;
  std::string translation;
  bool is_inflected;  // so that its translation may be too
};

// What is searched for at once: a sentence of a segment, or a piece of one that is too long. Bytes
// are those of the segment's own text, before it was normalised.
struct Sentence {
  Query query;
  ByteRange bytes;
  std::vector<ByteRange> token_bytes;  // for each of query.source
  std::vector<UnknownText> unknown{};
  IndexRange tags{};  // those whose place depends on the translation
  std::vector<StandIn> stand_ins{};
  std::vector<Term> terms{};
  bool is_in_capitals = false;

  // Those that have any of these bytes.
  IndexRange tokens_in(ByteRange part) const;
};

// What lies around the sentences is copied.
struct SplitSegment {
  MarkedText source;
  size_t start = 0;  // past a language tag
  std::vector<Sentence> sentences{};
};

}  // namespace tolk
