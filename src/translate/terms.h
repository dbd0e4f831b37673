#pragma once

#include "translate/draft.h"

// A term takes the place of its source word's translation. Most translations have it anyway. For
// the others, a second search must write it, so that the grammar fits. If that has only added it
// beside the model's own word, it replaces that word in the first translation.
namespace tolk {

// The sentence's query with its terms as constraints, unless the model cannot write them.
std::optional<Query> query_with_terms(const Sentence& sentence, const Tokenizer& target,
                                      int max_length);

// If only as parts of compounds.
bool has_all_terms(const Sentence& sentence, const std::string& translation);
// Whether the constrained search has put each term in its source's place, and left nothing out.
bool fits_terms_in(const Draft& constrained, const Draft& free);
void put_terms_in_place(Draft& draft, std::string_view source);

}  // namespace tolk
