#pragma once

#include <fmt/format.h>
#include <fmt/std.h>

#include <stdexcept>
#include <utility>

namespace tolk {

// A wrong call, configuration or input: something the user can mend. The programs exit with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The message names the file and line, says what is wrong and what to do, in at most two lines.
template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

// Any other failure. The programs exit with 1.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tolk
