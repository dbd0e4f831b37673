#pragma once

#include "corpus/parallel_text.h"
#include "corpus/spool.h"

namespace tolk {

// Warnings of what spoils a corpus wholesale: a side that has slipped by some lines, swapped sides,
// and text that another toolkit has preprocessed. Quick enough for the start of every run.
std::vector<std::string> find_symptoms(const Spool& text, const DataOptions& data,
                                       const ParallelText& valid);

}  // namespace tolk
