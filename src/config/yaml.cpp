// Settings from YAML, and fields to YAML.
#include "config/yaml.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "config/presets.h"

namespace tolk {
namespace {

// Aliases can make a small file endlessly deep or hugely wide.
constexpr size_t kMaxKeyBytes = 256;
constexpr size_t kMaxKeys = 10'000;

bool is_list_option(const std::string& key) {
  Config config;
  return std::ranges::any_of(fields_of(config),
                             [&](const Field& field) { return field.is_list && field.key == key; });
}

// A list is the same as its items with commas between.
std::string text_of(const YAML::Node& value) {
  if (!value.IsSequence()) return value.Scalar();
  std::string text;
  for (const auto& item : value)
    text += (text.empty() ? "" : ",") + (item.IsScalar() ? item.Scalar() : "?");
  return text;
}

struct Flattener {
  Path file;
  const ListKeys& list_keys;
  Settings settings;
  std::map<std::string, int> line_of_key;

  void add(const YAML::Node& map, const std::string& prefix) {
    for (const auto& entry : map) {
      const std::string key = prefix + entry.first.Scalar();
      const int line = entry.first.Mark().line + 1;
      const std::string origin = fmt::format("{}:{}", file, line);
      if (key.size() > kMaxKeyBytes || line_of_key.size() > kMaxKeys) {
        refuse("{}: too many keys, or keys nested too deeply", origin);
      }
      if (const auto [earlier, is_new] = line_of_key.emplace(key, line); !is_new) {
        refuse("{}: '{}' is given twice, first on line {}; keep one", origin, key, earlier->second);
      }
      if (entry.second.IsSequence() && !list_keys.contains(key) && !is_list_option(key)) {
        refuse("{}: '{}' cannot be a list{}", origin, key,
               key.starts_with("data.") ? "; give each corpus a name, as data.corpora.NAME" : "");
      }
      if (entry.second.IsMap()) {
        add(entry.second, key + ".");
      } else {
        settings.push_back(
            {key, text_of(entry.second), origin, file.parent_path(), /*is_from_file=*/true});
      }
    }
  }
};

// By the file's name and place, so that a copy of a preset replaces nothing.
Settings with_replaced_named(Settings settings, const Path& file) {
  const Path replaced = replaced_file(file);
  if (fs::is_regular_file(replaced))
    settings.push_back(
        {"", replaced, "", {}, /*is_from_file=*/true, static_cast<int>(settings.size())});
  return settings;
}

Settings read_extending(const YAML::Node& root, const Path& file, const ListKeys& list_keys,
                        std::vector<Path> children) {
  Flattener flattener{.file = file, .list_keys = list_keys, .settings = {}, .line_of_key = {}};
  flattener.add(root, "");
  Settings& own = flattener.settings;

  const auto extends = std::ranges::find(own, "extends", &Setting::key);
  if (extends == own.end()) return own;
  const Path parent = find_config(extends->value, extends->folder);
  if (!fs::is_regular_file(parent)) refuse("{}: there is no {} to extend", extends->origin, parent);
  children.push_back(fs::weakly_canonical(file));
  if (std::ranges::count(children, fs::canonical(parent)) > 0) {
    refuse("{}: 'extends' goes in a circle, back to {}", extends->origin, parent);
  }
  own.erase(extends);
  Settings settings = with_replaced_named(
      read_extending(load_yaml(parent), parent, list_keys, std::move(children)), parent);
  settings.insert(settings.end(), own.begin(), own.end());
  return settings;
}

void emit_value(const Field& field, YAML::Emitter& yaml) {
  std::string value = field.get();
  if (field.is_text) {
    yaml << YAML::DoubleQuoted << value;
    return;
  }
  // YAML 1.1 readers take 1e-09 for text, and 1.0e-09 for a number.
  const size_t exponent = std::min(value.find("e-"), value.find("e+"));
  if (exponent != std::string::npos && value.find('.') == std::string::npos) {
    value.insert(exponent, ".0");
  }
  yaml << value;
}

// The fields' keys all start with the same `prefix_size` bytes, and a section's lie together.
void emit_section(std::span<const Field> fields, size_t prefix_size, YAML::Emitter& yaml) {
  yaml << YAML::BeginMap;
  for (auto next = fields.begin(); next != fields.end();) {
    const size_t dot = next->key.find('.', prefix_size);
    yaml << YAML::Key << next->key.substr(prefix_size, dot - prefix_size) << YAML::Value;
    if (dot == std::string::npos) {
      emit_value(*next++, yaml);
      continue;
    }
    const std::string prefix = next->key.substr(0, dot + 1);
    const auto end = std::find_if(
        next, fields.end(), [&](const Field& field) { return !field.key.starts_with(prefix); });
    emit_section({std::exchange(next, end), end}, prefix.size(), yaml);
  }
  yaml << YAML::EndMap;
}

}  // namespace

YAML::Node load_yaml(const Path& file) {
  // yaml-cpp knows byte-order marks, UTF-16 and CRLF, but not CR alone.
  std::string text = read_file(file);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  try {
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap() && !root.IsNull()) refuse("{}:1: expected lines of 'key: value'", file);
    return root;
  } catch (const YAML::Exception& error) {
    refuse("{}:{}: not valid YAML: {}", file, error.mark.line + 1, error.msg);
  }
}

Settings settings_in(const YAML::Node& map, const Path& file, const ListKeys& list_keys) {
  return read_extending(map, file, list_keys, {});
}

Settings read_settings(const Path& file, const ListKeys& list_keys) {
  return with_replaced_named(settings_in(load_yaml(file), file, list_keys), file);
}

Settings read_settings(const Path& file) { return read_settings(file, {}); }

std::string to_yaml(const std::vector<Field>& fields) {
  YAML::Emitter yaml;
  emit_section(fields, 0, yaml);
  return fmt::format("{}\n", yaml.c_str());
}

}  // namespace tolk
