#pragma once

#include "translate/draft.h"

namespace tolk {

struct PlacedTag {
  size_t tag;
  size_t before;  // a subword, or their count
};

// Where the sentence's tags go, but for those that are subwords, in their new order. An element
// gets the run of words that is aligned best with its own, within its parent's and apart from its
// siblings', so any alignment gives well-nested tags. `running_text` is the source's.
std::vector<PlacedTag> place_tags(const Draft& draft, const MarkedText& source,
                                  std::string_view running_text);

}  // namespace tolk
