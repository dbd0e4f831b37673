#pragma once

#include <array>
#include <string>
#include <vector>

// Reasons to distrust a translation, which need no reference.
namespace tolk {

enum class Warning { numbers, capped, repeats, untranslated, placeholder };
constexpr auto names_of(Warning) {
  return std::array{"numbers", "capped", "repeats", "untranslated", "placeholder"};
}

// A sentence, for a reviewer.
std::string describe(Warning warning);

// Those that the two texts show.
std::vector<Warning> find_warnings(std::string_view source, std::string_view translation);

// Sorted, in ASCII digits, and without what parts thousands, so that 1,000.5 and 1 000,5 are both
// 1000 and 5.
std::vector<std::string> numbers_in(std::string_view text);

}  // namespace tolk
