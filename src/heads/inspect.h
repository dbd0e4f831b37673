#pragma once

#include <nlohmann/json_fwd.hpp>

#include "html/table.h"
#include "translate/text_translator.h"

namespace tolk {

// One sentence's translation, and the weights of every head along it, as html/assets/inspect.js
// reads them. `gates` maps a site's name to a number for each of its heads.
nlohmann::ordered_json inspect(const TextTranslator& translator, const std::string& text,
                               const nlohmann::json& gates);

// A live page asks its server for another `view` as the text and the gates change.
std::string inspection_page(const nlohmann::ordered_json& view,
                            const std::optional<html::Table>& measures, bool live);

}  // namespace tolk
