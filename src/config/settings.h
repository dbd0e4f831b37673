#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "config/fields.h"

namespace tolk {

// One value that the user gave, as text: it is read by the type of its key, not by YAML's guess.
struct Setting {
  std::string key;
  std::string value;
  std::string origin;  // "base.yaml:12", for messages
  Path folder;         // what a relative path is relative to
  bool is_from_file = false;
  int settings_before = 0;  // see names_replaced()
};

// Such a one has no key. It follows a preset's own settings, and names the preset's earlier file.
inline bool names_replaced(const Setting& setting) { return setting.settings_before > 0; }

using Settings = std::vector<Setting>;  // of two with one key, the later wins

// The settings of a YAML file, after those of the files that it `extends`.
Settings read_settings(const Path& file);

// "key.path=value", from the command line.
Setting parse_override(const std::string& argument);
Setting from_command_line(std::string key, std::string value);

Path resolve_path(const Setting& setting);

// Where the last of these keys was set.
std::string origin_of(const Settings& settings, const std::vector<std::string_view>& keys);

// For suggesting what a misspelt name stands for.
size_t edit_distance(std::string_view from, std::string_view to);

// Refuses an unknown key, suggesting the nearest, and a value of the wrong type or range.
void apply_settings(const Settings& settings, const std::vector<Field>& fields);

std::string to_yaml(const std::vector<Field>& fields);

inline bool is_set(const Settings& settings, std::string_view key) {
  return std::ranges::count(settings, key, &Setting::key) > 0;
}

}  // namespace tolk
