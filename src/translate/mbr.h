#pragma once

#include <span>
#include <string>
#include <vector>

namespace tolk {

// Minimum Bayes risk decoding (Eikema and Aziz 2020): the indices of a sentence's distinct samples,
// by their mean chrF against all of them, highest first.
std::vector<size_t> rank_by_expected_chrf(std::span<const std::string> samples);

}  // namespace tolk
