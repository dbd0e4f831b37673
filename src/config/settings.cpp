#include "config/settings.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/files.h"

namespace tolk {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

namespace {

std::string_view last_part(std::string_view key) { return key.substr(key.rfind('.') + 1); }

[[noreturn]] void refuse_unknown(const Setting& setting, const std::vector<Field>& fields) {
  // The last part counts double, which also finds a key that is in the wrong section.
  const auto nearest = std::ranges::min_element(fields, {}, [&](const Field& field) {
    return edit_distance(setting.key, field.key) +
           (2 * edit_distance(last_part(setting.key), last_part(field.key)));
  });
  refuse("{}: unknown key '{}'; did you mean '{}'?", setting.origin, setting.key, nearest->key);
}

}  // namespace

Path resolve_path(const Setting& setting) {
  if (setting.value.empty() || setting.value == "-") return setting.value;
  const char* home = std::getenv("HOME");
  if (home != nullptr && setting.value.starts_with("~/"))
    return home / Path(setting.value.substr(2));
  return fs::absolute(setting.folder / setting.value);
}

Setting parse_override(const std::string& argument) {
  const size_t equals = argument.find('=');
  if (equals == std::string::npos) refuse("'{}' is not of the form key.path=value", argument);
  return from_command_line(argument.substr(0, equals), argument.substr(equals + 1));
}

Setting from_command_line(std::string key, std::string value) {
  return {.key = std::move(key), .value = std::move(value), .origin = "command line", .folder = {}};
}

std::string origin_of(const Settings& settings, const std::vector<std::string_view>& keys) {
  std::string origin = "configuration";
  for (const Setting& setting : settings) {
    if (std::ranges::count(keys, setting.key) > 0) origin = setting.origin;
  }
  return origin;
}

void apply_settings(const Settings& settings, const std::vector<Field>& fields) {
  for (const Setting& setting : settings) {
    if (names_replaced(setting)) continue;
    const auto field = std::ranges::find(fields, setting.key, &Field::key);
    if (field == fields.end()) {
      const auto inside = std::ranges::find_if(
          fields, [&](const Field& other) { return other.key.starts_with(setting.key + "."); });
      if (inside == fields.end()) refuse_unknown(setting, fields);
      if (setting.value.empty()) continue;
      refuse("{}: '{}' is a section; set a key in it, such as '{}'", setting.origin, setting.key,
             inside->key);
    }
    const std::string value = field->is_path ? resolve_path(setting).string() : setting.value;
    try {
      if (!field->set(value))
        refuse("{} must be {}, not '{}'", setting.key, field->accepts, setting.value);
    } catch (const InputError& error) {
      refuse("{}: {}", setting.origin, error.what());
    }
  }
}

}  // namespace tolk
