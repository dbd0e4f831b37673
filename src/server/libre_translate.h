#pragma once

#include "server/downloads.h"
#include "server/routes.h"

namespace tolk {

struct ServiceOptions {
  std::string api_key;                                    // none is asked for if this is empty
  WorkerOptions workers{.threads = 1, .capacity = 4096};  // of each model
};

// LibreTranslate's API.
class LibreTranslate {
 public:
  LibreTranslate(Routes routes, ServiceOptions options)
      : routes_(std::move(routes)), options_(std::move(options)) {}

  void add_routes(HttpServer& server);

 private:
  nlohmann::ordered_json translate(const HttpRequest& request) const;
  nlohmann::ordered_json translate_file(const HttpRequest& request);
  nlohmann::ordered_json detect(const HttpRequest& request) const;
  nlohmann::ordered_json settings() const;
  void check_fields(const nlohmann::json& fields, std::vector<std::string_view> known) const;

  Routes routes_;
  ServiceOptions options_;
  Downloads downloads_;
};

}  // namespace tolk
