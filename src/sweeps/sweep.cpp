#include "sweeps/sweep.h"

#include <algorithm>
#include <charconv>
#include <regex>

#include "base/error.h"
#include "config/config.h"
#include "config/presets.h"
#include "config/replaced_presets.h"
#include "config/yaml.h"

namespace tolk {
namespace {

std::vector<int> rising_numbers(const Setting& setting) {
  std::vector<int> numbers;
  for (const std::string& item : split_list(setting.value)) {
    int number = -1;
    const auto parsed = std::from_chars(item.data(), item.data() + item.size(), number);
    if (*parsed.ptr != '\0' || number < 0 || std::ranges::count(numbers, number) > 0) {
      refuse("{}: {} must be a list of different whole numbers, such as [1, 2, 3]", setting.origin,
             setting.key);
    }
    numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::string origin_of_node(const YAML::Node& node, const Path& file) {
  return fmt::format("{}:{}", file, node.Mark().line + 1);
}

// `node` is a map of keys, with seeds among them, or for the base also the name of a file.
Sweep::Variant extend(Sweep::Variant variant, const YAML::Node& node, const Path& file) {
  if (node.IsSequence() || (node.IsScalar() && variant.name != "base")) {
    refuse("{}: a variant is a map of keys, such as {{model.heads: 1}}",
           origin_of_node(node, file));
  }
  const Settings own =
      node.IsScalar() ? read_settings(find_config(node.Scalar(), file.parent_path()), {"seeds"})
                      : settings_in(node, file, {"seeds"});
  for (const Setting& setting : own) {
    if (setting.key == "seeds") {
      variant.seeds = rising_numbers(setting);
    } else {
      variant.settings.push_back(setting);
    }
  }
  return variant;
}

// A misspelt key is refused before hours of other variants. What is wrong beyond that fails its
// own.
void check_keys(const Sweep::Variant& variant) {
  Config config;
  Settings ordinary = variant.settings;
  std::erase_if(ordinary,
                [](const Setting& setting) { return setting.key.starts_with(kNamedCorpora); });
  std::vector<Field> fields = fields_of(config);
  for (Field& field : fields) field.set = [](const std::string& /*value*/) { return true; };
  apply_settings(ordinary, fields);
}

// Returns the seeds that variants have by default.
std::vector<int> read_top_keys(const YAML::Node& root, const Path& file, Sweep& sweep) {
  YAML::Node rest(YAML::NodeType::Map);
  std::vector<std::string> seen;
  for (const auto& entry : root) {
    const std::string key = entry.first.Scalar();
    if (std::ranges::count(seen, key) > 0) {
      refuse("{}: '{}' is given twice; keep one", origin_of_node(entry.first, file), key);
    }
    seen.push_back(key);
    if (key != "base" && key != "variants") rest.force_insert(entry.first, entry.second);
  }
  std::vector<int> seeds;
  for (const Setting& setting : settings_in(rest, file, {"seeds", "length_buckets"})) {
    if (setting.key == "seeds") {
      seeds = rising_numbers(setting);
    } else if (setting.key == "length_buckets") {
      sweep.length_limits = rising_numbers(setting);
    } else if (setting.key == "test.src" || setting.key == "test.ref") {
      (setting.key == "test.src" ? sweep.test_source : sweep.test_reference) =
          resolve_path(setting);
    } else {
      refuse(
          "{}: unknown key '{}'; a sweep has base, variants, seeds, test.src, test.ref and "
          "length_buckets",
          setting.origin, setting.key);
    }
  }
  if (sweep.test_source.empty() != sweep.test_reference.empty())
    refuse("{}: test needs both src and ref", file);
  return seeds;
}

}  // namespace

Sweep read_sweep(const Path& file, const Settings& overrides) {
  const YAML::Node root = load_yaml(file);
  if (!root.IsMap() || !root["base"] || root["base"].IsNull()) {
    refuse("{}: a sweep needs a base: a configuration file, or a map of keys", file);
  }
  Sweep sweep;
  const std::vector<int> seeds = read_top_keys(root, file, sweep);
  Sweep::Variant base = extend({"base", {}, seeds}, root["base"], file);
  base.settings.insert(base.settings.end(), overrides.begin(), overrides.end());
  if (!needs_replaced_preset(base.settings)) resolve(base.settings);
  sweep.variants.push_back(base);

  const YAML::Node variants = root["variants"] ? root["variants"] : YAML::Node();
  if (!variants.IsMap() && !variants.IsNull()) {
    refuse("{}: variants is a map from each name to its keys", origin_of_node(variants, file));
  }
  for (const auto& entry : variants) {
    const std::string name = entry.first.Scalar();
    if (name.size() > 64 || !std::regex_match(name, std::regex(R"(\w[-.\w]*)")) ||
        std::ranges::count(sweep.variants, name, &Sweep::Variant::name) > 0) {
      refuse(
          "{}: '{}' cannot name a variant; give each its own name, other than base, of letters, "
          "digits, -, _ and dots",
          origin_of_node(entry.first, file), name);
    }
    check_keys(
        sweep.variants.emplace_back(extend({name, base.settings, seeds}, entry.second, file)));
  }
  return sweep;
}

}  // namespace tolk
