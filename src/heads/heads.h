#pragma once

#include <nlohmann/json_fwd.hpp>

#include "heads/study.h"
#include "html/table.h"

namespace tolk {

// docs/heads.md defines them.
struct HeadMeasures {
  std::string name;
  std::map<std::string, double> figures;  // without those that do not apply
  std::string most_similar;
};

// `with_bleu` translates the text again for each head.
std::vector<HeadMeasures> measure_heads(const Study& study, bool with_bleu);

html::Table to_table(const std::vector<HeadMeasures>& heads);
nlohmann::ordered_json to_json_list(const std::vector<HeadMeasures>& heads);

}  // namespace tolk
