#pragma once

#include "corpus/parallel_text.h"
#include "corpus/spool.h"

// What is taken out of the training text before it is tokenised.
namespace tolk {

// For each pair, whether an earlier one is the same.
std::vector<bool> find_repeats(const Spool& text);

// Duplicates and untranslated pairs go into `drops` if the options say so, and otherwise stay and
// are counted in `warnings`.
void filter_text(Spool& text, const DataOptions& data, Drops& drops, Drops& warnings);

// Moves up to data.hold_out pairs of one direction out of `text`, and synthetic ones only if it has
// no others. Its other pairs with the same sources go too, as they would leak, but never more than
// a tenth of it.
ParallelText hold_out(Spool& text, const DataOptions& data, const Languages& direction,
                      uint64_t seed, Drops& drops);

}  // namespace tolk
