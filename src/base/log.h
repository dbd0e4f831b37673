#pragma once

#include <fmt/format.h>
#include <fmt/std.h>

#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

// Messages for the user, on standard error.
namespace tolk::log {

enum class Level { info, warning };

void write(Level level, std::string_view message);

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

// From here on nothing is shown, as another process says the same.
void silence();

// From here on messages go to `receiver`, on any thread, in place of standard error.
void redirect(std::function<void(Level, std::string_view)> receiver);
// Keeps the messages so far out of the next FileCopy.
void forget_recent();

bool is_terminal();

// Draws a line that the next status or message replaces. For terminals only.
void status(std::string_view line);

// While it lives, messages also go to a file, with their time. The file starts with the latest
// messages from before, since a run's folder is made only once its input has been accepted.
class FileCopy {
 public:
  explicit FileCopy(const std::filesystem::path& path);
  FileCopy(const FileCopy&) = delete;
  FileCopy& operator=(const FileCopy&) = delete;
  ~FileCopy();
};

}  // namespace tolk::log
