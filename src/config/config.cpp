#include "config/config.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"

namespace tolk {
namespace {

// Where the last of these keys was set.
std::string origin_of(const Settings& settings, const std::vector<std::string_view>& keys) {
  std::string origin = "configuration";
  for (const Setting& setting : settings) {
    if (std::ranges::count(keys, setting.key) > 0) origin = setting.origin;
  }
  return origin;
}

}  // namespace

void check_model(const ModelOptions& model, const Settings& settings) {
  if (model.d_k == 0 && model.d_model % model.heads != 0) {
    refuse("{}: model.heads ({}) does not divide model.d_model ({}); change one, or set model.d_k",
           origin_of(settings, {"model.heads", "model.d_model"}), model.heads, model.d_model);
  }
}

Config resolve(const Settings& settings, Config base) {
  apply_settings(settings, fields_of(base));
  check_model(base.model, settings);
  if (!base.training.time.empty()) parse_duration(base.training.time);
  return base;
}

std::string to_yaml(Config config) { return to_yaml(fields_of(config)); }
std::string to_yaml(ModelConfig config) { return to_yaml(fields_of(config)); }

std::string options_as_text() {
  Config defaults;
  std::string text;
  for (const Field& field : fields_of(defaults)) {
    text += fmt::format("  {}={}  ({})\n      {}\n", field.key, field.get(), field.accepts,
                        field.meaning);
  }
  return text;
}

std::string options_as_markdown() {
  Config defaults;
  std::string table = "| Key | Default | Values | Meaning |\n| --- | --- | --- | --- |\n";
  for (const Field& field : fields_of(defaults)) {
    table += fmt::format("| `{}`{} | {} | {} | {} |\n", field.key, field.adjustable ? " †" : "",
                         field.get(), field.accepts, field.meaning);
  }
  return table;
}

}  // namespace tolk
