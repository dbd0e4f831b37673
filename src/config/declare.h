#pragma once

#include <limits>
#include <map>
#include <string>
#include <utility>

// How an option is declared: once, as a struct field with its default, meaning and range.
namespace tolk {

struct OptionRules {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool adjustable = false;  // may differ when a run is resumed
};

template <int Number>
struct SourceLine {};

// A field, and beside it an overload that describes the field. C++20 cannot list a struct's
// members, but it can ask for each line of the header whether there is such an overload.
#define TOLK_OPTION(Type, name, initial, meaning, ...)              \
  Type name = initial;                                              \
  void describe(SourceLine<__LINE__>, auto& visitor) {              \
    visitor.option(#name, name, meaning, OptionRules{__VA_ARGS__}); \
  }

#define TOLK_SECTION(Type, name) \
  Type name;                     \
  void describe(SourceLine<__LINE__>, auto& visitor) { visitor.section(#name, name); }

// Any number of sections of one type, under names that the user chooses.
#define TOLK_NAMED_SECTIONS(Type, name)                             \
  std::map<std::string, Type> name; /* NOLINT(*-macro-*): a name */ \
  void describe(SourceLine<__LINE__>, auto& visitor) {              \
    for (auto& [key, section] : (name)) {                           \
      visitor.section((#name "." + key).c_str(), section);          \
    }                                                               \
  }

constexpr int kMaxHeaderLines = 256;

template <int Number>
void describe_line(auto& options, auto& visitor) {
  if constexpr (requires { options.describe(SourceLine<Number>{}, visitor); }) {
    options.describe(SourceLine<Number>{}, visitor);
  }
}

// Calls visitor.option() or visitor.section() for each field, in the order of declaration.
void describe_all(auto& options, auto& visitor) {
  [&]<int... Numbers>(std::integer_sequence<int, Numbers...>) {
    (describe_line<Numbers>(options, visitor), ...);
  }(std::make_integer_sequence<int, kMaxHeaderLines>{});
}

}  // namespace tolk
