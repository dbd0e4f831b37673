#pragma once

#include <nlohmann/json_fwd.hpp>

#include "text/languages.h"
#include "translate/text_translator.h"

namespace tolk {

struct Route : Languages {
  std::shared_ptr<const TextTranslator> translator;  // none for text that is in the target language
  std::string tag;                                   // that its model needs for this target
};

struct Detection {
  std::string language;
  double confidence;  // from 0 to 100
};

// The language pairs that are served, and the model for each.
class Routes {
 public:
  // `languages`, if they are known, take the place of the model's own. Returns whether it brings a
  // pair that no earlier model has.
  bool add(TextTranslator translator, Languages languages);

  // For the source "auto", that of the text's likeliest language. Refuses a pair that is not
  // served.
  Route find(const std::string& source, const std::string& target, std::string_view text) const;
  // Each served language, the likeliest first, and of equals a source.
  std::vector<Detection> detect(std::string_view text) const;

  const Route& first() const { return routes_.front(); }
  // As /languages answers.
  nlohmann::ordered_json list() const;

 private:
  std::vector<std::string> codes() const;
  const Route* best_for(const std::string& source, const std::string& target) const;

  std::vector<Route> routes_;
};

}  // namespace tolk
