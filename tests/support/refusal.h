#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>

#include "base/error.h"

namespace tolk::test {

// The message with which `action` refuses its input. The test fails if it does not refuse.
std::string refusal(const auto& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  FAIL("the input was accepted");
  return {};
}

inline auto has(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }

}  // namespace tolk::test
