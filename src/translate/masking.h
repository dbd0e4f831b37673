#pragma once

#include "text/edits.h"
#include "translate/model_probe.h"
#include "translate/segment.h"

namespace tolk {

// A segment as the model reads it: normalised, without tags, and with a marker for each stand-in.
class MaskedText {
 public:
  MaskedText(const MarkedText& source, Invisibles invisibles);

  // Its origins are the source's bytes.
  const NormalizedText& line() const { return line_; }
  // `part` of the line, split at its sentence breaks.
  std::vector<ByteRange> paragraphs(ByteRange part) const;
  std::string without_markers(ByteRange part) const;
  // Gives the markers in `part` different stand-ins, and adds the edits that write those.
  std::vector<StandIn> choose_stand_ins(ByteRange part, const ModelProbe& probe,
                                        std::vector<Edit>& edits) const;

 private:
  struct Marker {
    StandIn stand_in;
    ByteRange in_line{};
  };

  std::span<const Marker> markers_in(ByteRange part) const;

  const MarkedText& source_;
  NormalizedText line_;
  std::vector<Marker> markers_;
  std::vector<size_t> breaks_;  // in the line
};

// Gives each sentence its tags. One that only encloses whole sentences belongs to none.
void share_out_tags(SplitSegment& segment, int64_t number);

}  // namespace tolk
