#include "config/fields.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <ranges>
#include <regex>
#include <set>
#include <sstream>
#include <type_traits>
#include <utility>

#include "base/error.h"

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
  field.set = [&value, rules, key = field.key](const std::string& text) {
    const auto number = parse_number(text);
    const double max = std::min<double>(rules.max, std::numeric_limits<Number>::max());
    if (number && *number > max && !std::isfinite(rules.max))
      refuse("{} must be at most {}, not '{}'", key, max, text);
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
std::optional<Choice> parse_choice(std::string_view text) {
  constexpr auto kNames = names_of(Choice{});
  const auto found = std::ranges::find(kNames, text);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Choice>(found - kNames.begin());
}

template <typename Choice>
  requires std::is_enum_v<Choice>
void bind(Field& field, Choice& value, const OptionRules& /*rules*/) {
  field.accepts = fmt::format("{}", fmt::join(names_of(value), " or "));
  field.get = [&value] { return name_of(value); };
  field.set = [&value](const std::string& text) {
    const auto choice = parse_choice<Choice>(text);
    value = choice.value_or(value);
    return choice.has_value();
  };
}

template <typename Item>
bool parse_list(const std::string& text, const auto& parse_item, std::vector<Item>& list) {
  list.clear();
  for (const std::string& word : split_list(text)) {
    const std::optional<Item> item = parse_item(word);
    if (!item) return false;
    list.push_back(*item);
  }
  return true;
}

void bind(Field& field, std::vector<Mechanism>& value, const OptionRules& /*rules*/) {
  field.is_text = field.is_list = true;
  field.accepts = fmt::format("one or more of {}", fmt::join(names_of(Mechanism{}), ", "));
  field.get = [&value] { return to_text(value); };
  field.set = [&value](const std::string& text) {
    return parse_list(text, parse_choice<Mechanism>, value) && !value.empty();
  };
}

std::optional<HeadId> parse_head(const std::string& name) {
  static const std::regex form(R"((\w{1,9})\.(\d{1,9})\.(\d{1,9}))");
  std::smatch parts;
  if (!std::regex_match(name, parts, form)) return std::nullopt;
  const auto place = parse_choice<Place>(parts.str(1));
  if (!place) return std::nullopt;
  return HeadId{{*place, std::stoi(parts[2])}, std::stoi(parts[3])};
}

void bind(Field& field, std::vector<HeadId>& value, const OptionRules& /*rules*/) {
  field.is_text = field.is_list = true;
  field.accepts = "a list of heads such as encoder.0.3";
  field.get = [&value] { return to_text(value); };
  field.set = [&value](const std::string& text) { return parse_list(text, parse_head, value); };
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

  template <typename Options>
  void section(const std::string& name, NamedSections<Options>& sections) {
    for (auto& [key, options] : sections) section(fmt::format("{}.{}", name, key), options);
  }

  void section(const std::string& name, auto& options) {
    const std::string outer = std::exchange(prefix, prefix + name + ".");
    options.describe(*this);
    prefix = outer;
  }
};

std::vector<Field> collect(auto& options) {
  Collector collector;
  options.describe(collector);
  return std::move(collector.fields);
}

}  // namespace

std::vector<Field> fields_of(Config& config) { return collect(config); }
std::vector<Field> fields_of(ModelConfig& config) { return collect(config); }

std::vector<std::string> split_list(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream stream(list);
  std::vector<std::string> items;
  for (std::string item; stream >> item;) items.push_back(item);
  return items;
}

std::string to_text(const std::vector<Mechanism>& mechanisms) {
  return fmt::format("{}", fmt::join(mechanisms | std::views::transform(name_of<Mechanism>), ","));
}

std::string to_text(const std::vector<HeadId>& heads) {
  return fmt::format("{}", fmt::join(heads | std::views::transform(&HeadId::name), " "));
}

}  // namespace tolk
