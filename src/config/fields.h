#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/options.h"

namespace tolk {

// One option of an option struct, seen as text. It refers to the struct, which must outlive it.
struct Field {
  std::string key;  // "model.d_model"
  std::string meaning;
  std::string accepts;  // "a whole number from 1 to 1024"
  bool adjustable = false;
  bool is_path = false;
  bool is_text = false;  // YAML must not take it for a number or a truth value
  bool is_list = false;  // YAML may give it as a sequence
  std::function<std::string()> get;
  std::function<bool(const std::string&)> set;  // false if the value is not what it accepts
};

std::vector<Field> fields_of(Config& config);
std::vector<Field> fields_of(ModelConfig& config);

// The items between commas and spaces.
std::vector<std::string> split_list(std::string list);
// As a configuration has them.
std::string to_text(const std::vector<Mechanism>& mechanisms);
std::string to_text(const std::vector<HeadId>& heads);

}  // namespace tolk
