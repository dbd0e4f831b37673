#pragma once

#include "config/options.h"
#include "corpus/drops.h"

namespace tolk::clean {

struct Outcome {
  int64_t kept = 0;
  Drops drops;
  std::array<Path, 3> files;  // the kept sources, their targets, and the dropped pairs
};

// Writes PREFIX.en, PREFIX.de and PREFIX.dropped.tsv, none of which may be there yet. `data` has
// been located. No result depends on the number of threads.
Outcome clean_corpus(const DataOptions& data, const Path& prefix, int threads);

}  // namespace tolk::clean
