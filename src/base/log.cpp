#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <memory>

namespace tolk::log {
namespace {

constexpr size_t kRecentMessages = 64;

struct Output {
  std::shared_ptr<spdlog::sinks::ringbuffer_sink_mt> recent =
      std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(kRecentMessages);
  spdlog::sink_ptr errors = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  std::shared_ptr<spdlog::sinks::dist_sink_mt> sinks =
      std::make_shared<spdlog::sinks::dist_sink_mt>(std::vector<spdlog::sink_ptr>{errors, recent});
  spdlog::logger logger{"tolk", sinks};
  spdlog::sink_ptr file;
  std::function<void(Level, std::string_view)> receiver;
  std::atomic<bool> status_shown = false;

  Output() {
    logger.set_pattern("%v");
    logger.flush_on(spdlog::level::info);
  }
};

Output& output() {
  static Output instance;
  return instance;
}

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void write(Level level, std::string_view message) {
  if (output().status_shown) status("");
  output().logger.info("{}{}", level == Level::warning ? "warning: " : "", message);
  if (output().receiver) output().receiver(level, message);
}

void redirect(std::function<void(Level, std::string_view)> receiver) {
  output().sinks->remove_sink(output().errors);
  output().receiver = std::move(receiver);
}

void forget_recent() {
  output().sinks->remove_sink(output().recent);
  output().recent = std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(kRecentMessages);
  output().sinks->add_sink(output().recent);
}

void silence() { output().logger.set_level(spdlog::level::off); }

bool is_terminal() { return !output().receiver && isatty(STDERR_FILENO) != 0; }

void status(std::string_view line) {
  // A line that wrapped could not be drawn over.
  fmt::print(stderr, "\r{}\033[K", line.substr(0, terminal_width() - 1));
  output().status_shown = !line.empty();
}

FileCopy::FileCopy(const std::filesystem::path& path) {
  auto file = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path.string());
  file->set_pattern("%Y-%m-%d %H:%M:%S %v");
  for (const auto& message : output().recent->last_raw()) file->log(message);
  output().sinks->add_sink(output().file = file);
}

FileCopy::~FileCopy() { output().sinks->remove_sink(std::exchange(output().file, nullptr)); }

}  // namespace tolk::log
