#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tolk {

// The sentences of a normalised line, as views into it, without the spaces between them. Each has a
// letter or a digit, if the line has. `language` has the rules, and may be empty.
std::vector<std::string_view> split_sentences(std::string_view line, const std::string& language);

}  // namespace tolk
