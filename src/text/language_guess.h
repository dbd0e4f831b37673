#pragma once

#include <span>
#include <string>
#include <vector>

namespace tolk {

// The probability that the text is in each of these languages, by their alphabets and commonest
// words. Text that has no sign of any gives them all the same.
std::vector<double> guess_language(std::string_view text, std::span<const std::string> languages);

}  // namespace tolk
