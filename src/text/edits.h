#pragma once

#include <string>
#include <vector>

#include "text/unicode.h"

namespace tolk {

// What takes the place of some bytes, which may be none.
struct Edit {
  ByteRange bytes;
  std::string text;
};

// They must not overlap. Insertions at one place keep their order.
std::string apply_edits(std::string_view text, std::vector<Edit> edits);
// The same for a part of a text, with edits in order. New bytes have the origin of the old.
NormalizedText apply_edits(const NormalizedText& whole, ByteRange part,
                           const std::vector<Edit>& edits);

}  // namespace tolk
