#pragma once

#include "translate/draft.h"

namespace tolk {

// Gives the draft a subword for each of its sentence's word tags, in place of its stand-in, and for
// each empty tag that is free to move. Returns whether the model chose the place of each word.
bool restore_placeholders(Draft& draft, const MarkedText& source);

}  // namespace tolk
