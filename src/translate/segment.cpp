#include "translate/segment.h"

#include <algorithm>

#include "documents/fragment.h"

namespace tolk {

void Segment::take_markup() {
  MarkedText marked = read_fragment(text);
  text = std::move(marked.text);
  tags = std::move(marked.tags);
}

IndexRange Sentence::tokens_in(ByteRange part) const {
  // A token that is only a space has no bytes, and goes with the next.
  const auto first = std::ranges::partition_point(token_bytes, [&](ByteRange token) {
    return token.end <= part.begin && token.begin < part.begin;
  });
  const auto last = std::partition_point(first, token_bytes.end(),
                                         [&](ByteRange token) { return token.begin < part.end; });
  const auto begin = static_cast<size_t>(first - token_bytes.begin());
  return {begin, part.empty() ? begin : static_cast<size_t>(last - token_bytes.begin())};
}

}  // namespace tolk
