#pragma once

#include "text/glossary.h"
#include "text/tokenizers.h"
#include "translate/model_probe.h"
#include "translate/segment.h"
#include "translate/tree_grammar.h"

namespace tolk {

// Hides segments' tags, splits them into sentences, tokenises those and gives each its terms.
struct Preprocessor {
  Tokenizers tokenizers;
  ModelConfig config;
  int max_length;  // tokens that the model can read or write
  std::shared_ptr<const ModelProbe> probe;
  std::shared_ptr<const Glossary> glossary;
  std::string language_tag;  // for lines without one of their own
  BracketTokens brackets{};  // of a parser

  // The line's own tag, or that one. Refuses if the model needs one and there is neither.
  std::string tag_for(std::string_view line, int64_t number) const;
  // `count` translations are wanted.
  SplitSegment split(const Segment& segment, int count) const;
};

}  // namespace tolk
