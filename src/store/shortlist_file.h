#pragma once

#include "corpus/shortlist.h"
#include "store/model_folder.h"

namespace tolk {

// Refuses if the model has none.
Shortlist read_shortlist(const ModelFolder& folder);
void write_shortlist(const Shortlist& shortlist, const ModelFolder& folder);
// If there is one. Both models have the same subwords.
void copy_shortlist(const ModelFolder& from, const ModelFolder& to);

}  // namespace tolk
