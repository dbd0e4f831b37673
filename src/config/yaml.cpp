// Settings from YAML, and fields to YAML.
#include "config/yaml.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/files.h"
#include "config/presets.h"

namespace tolk {
namespace {

// Aliases can make a small file endlessly deep or hugely wide.
constexpr size_t kMaxKeyBytes = 256;
constexpr size_t kMaxKeys = 10'000;

// Such a list is the same as its items with commas between.
bool takes_list(const std::string& key) {
  return key.ends_with("_attention") || key == "model.pruned_heads" || key == "seeds" ||
         key == "length_buckets";
}

std::string text_of(const YAML::Node& value) {
  if (!value.IsSequence()) return value.Scalar();
  std::string text;
  for (const auto& item : value)
    text += (text.empty() ? "" : ",") + (item.IsScalar() ? item.Scalar() : "?");
  return text;
}

struct Flattener {
  Path file;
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
      if (entry.second.IsSequence() && !takes_list(key)) {
        refuse("{}: '{}' cannot be a list{}", origin, key,
               key.starts_with("data.") ? "; give each corpus a name, as data.corpora.NAME" : "");
      }
      if (entry.second.IsMap()) {
        add(entry.second, key + ".");
      } else {
        settings.push_back({key, text_of(entry.second), origin, file.parent_path()});
      }
    }
  }
};

Settings read_extending(const YAML::Node& root, const Path& file, std::vector<Path> children) {
  Flattener flattener{.file = file, .settings = {}, .line_of_key = {}};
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
  Settings settings = read_extending(load_yaml(parent), parent, std::move(children));
  settings.insert(settings.end(), own.begin(), own.end());
  return settings;
}

std::string scalar(const Field& field) {
  std::string value = field.get();
  if (field.is_text) {
    YAML::Emitter quoted;
    quoted << YAML::DoubleQuoted << value;
    return quoted.c_str();
  }
  // YAML 1.1 readers take 1e-09 for text, and 1.0e-09 for a number.
  const size_t exponent = std::min(value.find("e-"), value.find("e+"));
  if (exponent != std::string::npos && value.find('.') == std::string::npos) {
    value.insert(exponent, ".0");
  }
  return value;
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

Settings settings_in(const YAML::Node& map, const Path& file) {
  return read_extending(map, file, {});
}

Settings read_settings(const Path& file) { return settings_in(load_yaml(file), file); }

std::string to_yaml(const std::vector<Field>& fields) {
  std::string yaml;
  std::string_view previous;
  for (const Field& field : fields) {
    const std::string_view key = field.key;
    std::string indent;
    size_t start = 0;
    for (size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.', start)) {
      if (!previous.starts_with(key.substr(0, dot + 1))) {
        yaml += fmt::format("{}{}:\n", indent, key.substr(start, dot - start));
      }
      indent += "  ";
      start = dot + 1;
    }
    yaml += fmt::format("{}{}: {}\n", indent, key.substr(start), scalar(field));
    previous = key;
  }
  return yaml;
}

}  // namespace tolk
