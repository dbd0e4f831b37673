#include "config/fields.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <set>
#include <type_traits>

namespace tolk {
namespace {

std::optional<double> parse_number(std::string text) {
  std::erase(text, '_');
  if (text.starts_with('+')) text.erase(0, 1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

template <typename Number>
  requires std::is_same_v<Number, int> || std::is_same_v<Number, double>
void bind(Field& field, Number& value, const OptionRules& rules) {
  field.accepts = std::is_integral_v<Number> ? "a whole number" : "a number";
  field.accepts += std::isfinite(rules.max) ? fmt::format(" from {} to {}", rules.min, rules.max)
                                            : fmt::format(", at least {}", rules.min);
  field.get = [&value] { return fmt::format("{}", value); };
  field.set = [&value, rules](const std::string& text) {
    const auto number = parse_number(text);
    const double max = std::min<double>(rules.max, std::numeric_limits<Number>::max());
    if (!number || *number < rules.min || *number > max) return false;
    if (std::is_integral_v<Number> && *number != std::floor(*number)) return false;
    value = static_cast<Number>(*number);
    return true;
  };
}

void bind(Field& field, bool& value, const OptionRules& /*rules*/) {
  field.accepts = "true or false";
  field.get = [&value] { return value ? "true" : "false"; };
  field.set = [&value](const std::string& text) {
    static const std::set<std::string> yes{"true", "True", "TRUE", "yes", "on"};
    static const std::set<std::string> no{"false", "False", "FALSE", "no", "off"};
    value = yes.contains(text);
    return value || no.contains(text);
  };
}

template <typename Text>
  requires std::is_same_v<Text, std::string> || std::is_same_v<Text, Path>
void bind(Field& field, Text& value, const OptionRules& /*rules*/) {
  field.is_text = true;
  field.is_path = std::is_same_v<Text, Path>;
  field.accepts = field.is_path ? "a path" : "text";
  field.get = [&value] { return std::string(value); };
  field.set = [&value](const std::string& text) {
    value = text;
    return true;
  };
}

template <typename Choice>
  requires std::is_enum_v<Choice>
void bind(Field& field, Choice& value, const OptionRules& /*rules*/) {
  static constexpr auto kNames = names_of(Choice{});
  field.accepts = fmt::format("{}", fmt::join(kNames, " or "));
  field.get = [&value] { return kNames.at(static_cast<size_t>(value)); };
  field.set = [&value](const std::string& text) {
    const auto found = std::find(kNames.begin(), kNames.end(), text);
    if (found != kNames.end()) value = static_cast<Choice>(found - kNames.begin());
    return found != kNames.end();
  };
}

struct Collector {
  std::string prefix;
  std::vector<Field> fields;

  void option(const char* name, auto& value, const char* meaning, const OptionRules& rules) {
    Field& field = fields.emplace_back();
    field.key = prefix + name;
    field.meaning = meaning;
    field.adjustable = rules.adjustable;
    bind(field, value, rules);
  }

  void section(const char* name, auto& options) {
    const std::string outer = std::exchange(prefix, prefix + name + ".");
    describe_all(options, *this);
    prefix = outer;
  }
};

std::vector<Field> collect(auto& options) {
  Collector collector;
  describe_all(options, collector);
  return std::move(collector.fields);
}

}  // namespace

std::vector<Field> fields_of(Config& config) { return collect(config); }
std::vector<Field> fields_of(ModelConfig& config) { return collect(config); }

}  // namespace tolk
