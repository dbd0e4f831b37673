#pragma once

#include <deque>
#include <string>

#include "config/options.h"

namespace tolk {

// What the quotes in these lines of TSV are, or `automatic` if they could be either. Rows have
// `width` cells, as far as the lines before these have shown.
Quotes judge_quotes(const std::deque<std::string>& lines, size_t width);

}  // namespace tolk
