#pragma once

#include <array>
#include <limits>
#include <map>
#include <string>

// How an option is declared: once, with its type, default, meaning and range. A struct's options
// are an X macro, a list of OPTION(...) and SECTION(...), from which come both its fields and the
// describe() that config/fields.cpp walks.
namespace tolk {

struct OptionRules {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool adjustable = false;  // may differ when a run is resumed
};

// Any number of sections of one type, under names that the user chooses.
template <typename Options>
using NamedSections = std::map<std::string, Options>;

// An enumeration becomes an option's type through an overload of names_of().
template <typename Choice>
constexpr const char* name_of(Choice choice) {
  return names_of(choice).at(static_cast<size_t>(choice));
}

#define TOLK_OPTION_FIELD(Type, name, initial, ...) Type name = initial;
#define TOLK_SECTION_FIELD(Type, name) Type name;
#define TOLK_FIELDS(LIST) LIST(TOLK_OPTION_FIELD, TOLK_SECTION_FIELD)

#define TOLK_VISIT_OPTION(Type, name, initial, meaning, ...) \
  visitor.option(#name, name, meaning, OptionRules{__VA_ARGS__});
#define TOLK_VISIT_SECTION(Type, name) visitor.section(#name, name);
#define TOLK_VISIT(LIST) LIST(TOLK_VISIT_OPTION, TOLK_VISIT_SECTION)

#define TOLK_OPTIONS(LIST) \
  TOLK_FIELDS(LIST)        \
  void describe(auto& visitor) { TOLK_VISIT(LIST) }

}  // namespace tolk
