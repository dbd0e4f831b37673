#pragma once

#include <array>
#include <optional>
#include <vector>

#include "corpus/readers/reading.h"

// Finding source and target among a table's headings, or an object's keys.
namespace tolk {

using Labels = std::vector<std::string>;
using Sides = std::array<size_t, 2>;  // where the source and the target are

// "de" for text_de, and "german" for "German sentence".
std::string without_filler(const std::string& label, const Reading& reading);

// The two parts of CorpusOptions::columns, or none.
Labels named_columns(const CorpusOptions& corpus);

// By `named` if there are any; else by language, or by words such as "source" and "target".
// Refuses, naming `place`, if two labels fit one side equally well.
std::optional<Sides> find_sides(const Labels& labels, const Labels& named, const Reading& reading,
                                const std::string& place);

// "English | Englisch" names one language twice, and is an entry of a glossary.
bool names_two_languages(const Labels& labels, bool of_any_language);

// For a message: on one line, and not too long.
std::string list_labels(const Labels& labels);

}  // namespace tolk
