#pragma once

#include "translate/draft.h"
#include "translate/translation.h"

namespace tolk {

// Joins the translations of a segment's sentences, in their order, with what lies around them.
class TranslationWriter {
 public:
  TranslationWriter(const SplitSegment& segment, OutputOptions output)
      : source_(segment.source),
        running_text_(source_.running_text()),
        start_(segment.start),
        output_(output),
        done_(segment.start) {}

  // For a sentence that has no tags of its own.
  void add(const Sentence& sentence, std::string_view text);
  void add(const Draft& draft);
  void warn(Warning warning);
  Translation finish(double score);

 private:
  void add_tag(size_t tag);
  void copy_text_up_to(size_t end);
  void copy_up_to(size_t end, size_t tag);
  void begin_sentence(const Sentence& sentence);
  void end_sentence(const Sentence& sentence);
  void add_subword(const Subword& subword, const Sentence& sentence);
  Alignment align_words() const;

  const MarkedText& source_;
  std::string running_text_;
  size_t start_;
  OutputOptions output_;
  size_t done_;  // of the source's text
  size_t next_tag_ = 0;
  bool has_sentence_ = false;
  Translation translation_;
};

}  // namespace tolk
