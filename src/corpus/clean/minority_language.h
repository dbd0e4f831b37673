#pragma once

#include <span>

#include "corpus/clean/words.h"

namespace tolk::clean {

// Which of these pairs have, on that side, a language that some others share and most do not. Such
// a group is large enough to look fluent to a model of the whole corpus.
std::vector<bool> find_minority_language(std::span<const WordsPair* const> pairs, size_t side);

}  // namespace tolk::clean
