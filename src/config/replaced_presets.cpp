#include "config/replaced_presets.h"

#include "base/error.h"
#include "config/config.h"

namespace tolk {
namespace {

std::optional<Config> config_if_valid(const Settings& settings) {
  try {
    return resolve(settings);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

int count_differences(Config one, Config other) {
  const std::vector<Field> others = fields_of(other);
  return static_cast<int>(std::ranges::count_if(fields_of(one), [&](const Field& field) {
    const auto same_key = std::ranges::find(others, field.key, &Field::key);
    return same_key == others.end() || same_key->get() != field.get();
  }));
}

}  // namespace

bool needs_replaced_preset(const Settings& settings, const std::optional<Config>& begun) {
  const auto last = std::ranges::find_if(settings.rbegin(), settings.rend(), names_replaced);
  if (last == settings.rend()) return false;
  // A slip in an edited preset is to be reported, and not passed over.
  if (!config_if_valid({last.base() - 1 - last->settings_before, last.base()})) return false;
  const std::optional<Config> present = config_if_valid(settings);
  if (present && !begun) return false;
  const std::optional<Config> former = config_if_valid(with_replaced_preset(settings));
  if (!present || !former || !begun) return former.has_value();
  return count_differences(*former, *begun) < count_differences(*present, *begun);
}

Settings with_replaced_preset(Settings settings) {
  const auto last = std::ranges::find_if(settings.rbegin(), settings.rend(), names_replaced);
  if (last == settings.rend()) return settings;
  const Settings former = read_settings(last->value);
  const auto place = settings.erase(last.base() - 1 - last->settings_before, last.base());
  settings.insert(place, former.begin(), former.end());
  return settings;
}

}  // namespace tolk
