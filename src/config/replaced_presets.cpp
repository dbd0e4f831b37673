#include "config/replaced_presets.h"

#include <span>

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

// Those of the last preset that has an earlier version, with the setting that names that at their
// end. Empty if there is none.
std::span<const Setting> last_replaceable(const Settings& settings) {
  const auto last = std::ranges::find_if(settings.rbegin(), settings.rend(), names_replaced);
  if (last == settings.rend()) return {};
  return {last.base() - 1 - last->settings_before, last.base()};
}

int count_differences(Config one, Config other) {
  const std::vector<Field> others = fields_of(other);
  return static_cast<int>(std::ranges::count_if(fields_of(one), [&](const Field& field) {
    const auto same_key = std::ranges::find(others, field.key, &Field::key);
    return same_key == others.end() || same_key->get() != field.get();
  }));
}

}  // namespace

bool is_nearer(const Config& former, const Config& present, const Config& begun) {
  return count_differences(former, begun) < count_differences(present, begun);
}

bool needs_replaced_preset(const Settings& settings, const std::optional<Config>& begun) {
  const std::span<const Setting> preset = last_replaceable(settings);
  if (preset.empty()) return false;
  // A slip in an edited preset is to be reported, and not passed over.
  if (!config_if_valid({preset.begin(), preset.end()})) return false;
  const std::optional<Config> present = config_if_valid(settings);
  if (present && !begun) return false;
  const std::optional<Config> former = config_if_valid(with_replaced_preset(settings));
  if (!present || !former || !begun) return former.has_value();
  return is_nearer(*former, *present, *begun);
}

Settings with_replaced_preset(Settings settings) {
  const std::span<const Setting> preset = last_replaceable(settings);
  if (preset.empty()) return settings;
  const Settings former = read_settings(preset.back().value);
  const auto first = settings.begin() + (preset.data() - settings.data());
  const auto place = settings.erase(first, first + std::ssize(preset));
  settings.insert(place, former.begin(), former.end());
  return settings;
}

}  // namespace tolk
