#pragma once

#include "config/options.h"

namespace tolk {

// Fills in what `data` leaves open: files from its data set, and languages from the files' names.
DataOptions locate_data(DataOptions data);

}  // namespace tolk
