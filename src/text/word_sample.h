#pragma once

#include <span>
#include <string>
#include <vector>

namespace tolk {

// The words of normalised lines as "word<TAB>count", with about `most_characters` in all. Frequent
// words keep their count, and a seeded sample of the rare ones stands for them all. Nothing if the
// distinct words have fewer characters anyway.
std::vector<std::string> sample_words(std::span<const std::string_view> lines,
                                      double most_characters);

}  // namespace tolk
