#include "server/downloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace tolk {

std::string Downloads::add(HttpFile file) {
  // As LibreTranslate's are: clients take what follows the first dot for the file's own name.
  std::ranges::replace_if(
      file.name,
      [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '.' && byte != '-'; },
      '_');
  std::random_device random;
  std::string name =
      fmt::format("{:08x}{:08x}{:08x}{:08x}.{}", random(), random(), random(), random(), file.name);
  const std::scoped_lock lock(mutex_);
  bytes_ += file.contents.size();
  entries_.push_back({name, std::move(file)});
  drop_old();
  return name;
}

std::optional<HttpFile> Downloads::find(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  drop_old();
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return found == entries_.end() ? std::nullopt : std::optional(found->file);
}

void Downloads::drop_old() {
  constexpr double kKeptSeconds = 30 * 60;
  constexpr size_t kMostBytes = 256 << 20;
  constexpr size_t kMostFiles = 1000;
  while (!entries_.empty() &&
         (entries_.front().age.seconds() > kKeptSeconds ||
          (entries_.size() > 1 && (bytes_ > kMostBytes || entries_.size() > kMostFiles)))) {
    bytes_ -= entries_.front().file.contents.size();
    entries_.pop_front();
  }
}

}  // namespace tolk
