#pragma once

#include "corpus/parallel_text.h"
#include "corpus/spool.h"

// What is taken out of the training text before it is tokenised.
namespace tolk {

// Duplicates and untranslated pairs go into `drops` if the options say so, and otherwise stay and
// are counted in `warnings`.
void filter_text(Spool& text, const DataOptions& data, Drops& drops, Drops& warnings);

// Moves up to `count` pairs out of `text`. Other pairs with the same sources go too, as they would
// leak, but never more than a tenth of the text.
ParallelText hold_out(Spool& text, size_t count, uint64_t seed, Drops& drops);

}  // namespace tolk
