#pragma once

#include "corpus/datasets.h"

namespace tolk {

// Under data_folder().
Path folder_of(const Dataset& dataset);

// Gets those of `files`, or of all the set's files, that are missing or damaged: from
// $TOLK_DATA_MIRROR if that is set, and else from their home. A file that is there is whole.
void fetch(const Dataset& dataset, const std::vector<std::string>& files = {});

}  // namespace tolk
