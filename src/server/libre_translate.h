#pragma once

#include "server/http.h"
#include "text/languages.h"
#include "translate/text_translator.h"

namespace tolk {

struct ServiceOptions {
  Languages languages;  // in place of the model's own
  std::string api_key;  // none is asked for if this is empty
  WorkerOptions workers{.threads = 1, .capacity = 4096};
};

// LibreTranslate's API, for one model.
class LibreTranslate {
 public:
  LibreTranslate(const TextTranslator& translator, ServiceOptions options);

  void add_routes(HttpServer& server);

 private:
  struct Route : Languages {
    std::string tag;  // what a line needs before it
  };

  nlohmann::ordered_json languages() const;
  nlohmann::ordered_json translate(const nlohmann::json& fields, const BetweenSteps& check_wanted);
  void check_key(const nlohmann::json& fields) const;
  const Route& route_for(const std::string& source, const std::string& target) const;
  // For each text, `count` translations or fewer.
  std::vector<std::vector<std::string>> translate_texts(const std::vector<std::string>& texts,
                                                        const std::string& tag, int count,
                                                        const BetweenSteps& check_wanted);

  TextTranslator translator_;
  ServiceOptions options_;
  std::vector<Route> routes_;
};

}  // namespace tolk
