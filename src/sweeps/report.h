#pragma once

#include "sweeps/comparison.h"
#include "text/glossary.h"

namespace tolk {

// One self-contained page. With an empty test set it has the curves alone.
std::string report_page(const Comparison& comparison, bool has_markup, const Glossary* glossary);

}  // namespace tolk
