#include "train/run_folder.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "config/config.h"

namespace tolk {

RunFolder::RunFolder(fs::path path) : path_(std::move(path)) {
  if (fs::exists(path_)) take_over();
}

void RunFolder::take_over() {
  if (!lock_.emplace(path_, O_RDONLY | O_DIRECTORY).try_lock()) {
    refuse("{}: another trainer is using this folder; wait for it, or choose another --out", path_);
  }
  remove_partial_files(path_);
  if (!fs::exists(request_file()) && !fs::is_empty(path_)) {
    refuse("{}: holds files that are not a tolk run; choose a new or empty folder for --out",
           path_);
  }
  remove_partial_files(checkpoints());
  remove_partial_files(model());
}

// The request comes first and marks the folder as tolk's; the configuration marks it as whole.
void RunFolder::create(const Config& request, const Config& config, const Tokenizer& tokenizer) {
  if (!lock_) {
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) refuse("{}: cannot make this folder: {}", path_, error.message());
    take_over();
  }
  if (has_run()) refuse("{}: another trainer has just started a run here", path_);
  store_request(request);
  write_file(tokenizer_file(), tokenizer.serialized());
  store_config(config);
}

Config RunFolder::stored_config() const { return resolve(read_settings(config_file())); }

Config RunFolder::resumed_config(Config request) const {
  Config config = stored_config();
  Config earlier = resolve(read_settings(request_file()));
  const std::vector<Field> stored = fields_of(config);
  const std::vector<Field> before = fields_of(earlier);
  const std::vector<Field> now = fields_of(request);
  std::vector<std::string> conflicts;
  for (size_t i = 0; i < now.size(); ++i) {
    const std::string value = now[i].get();
    if (value == before[i].get() || value == stored[i].get()) continue;
    if (!now[i].adjustable) {
      conflicts.push_back(
          fmt::format("{} is {} there and {} here", now[i].key, stored[i].get(), value));
    }
    stored[i].set(value);
  }
  if (!conflicts.empty()) {
    refuse(
        "{} holds a different run: {}.\nRepeat its command to resume it, or choose another --out",
        path_, fmt::join(conflicts, "; "));
  }
  return config;
}

void RunFolder::store_request(const Config& request) const {
  write_file(request_file(), to_yaml(request));
}

void RunFolder::store_config(const Config& config) const {
  write_file(config_file(), to_yaml(config));
}

}  // namespace tolk
