#include "store/run_files.h"

#include <fcntl.h>

#include <regex>

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"
#include "corpus/source_index.h"

namespace tolk {

Settings RunFiles::stored_settings() const {
  Settings settings = read_settings(config_file());
  if (!is_set(settings, kReaderVersion))
    settings.push_back({kReaderVersion, "1", config_file(), {}});
  return settings;
}

Config RunFiles::stored_config() const { return resolve(stored_settings()); }

fs::path RunFiles::event_file(double unix_time) const {
  return path_ / "tensorboard" / fmt::format("events.out.tfevents.{:.6f}.tolk", unix_time);
}

void RunFiles::warn_of_overlap(const std::vector<std::string>& sources) const {
  fs::path file = source_index_file();
  const RunFiles around(fs::canonical(path_).parent_path());
  if (!fs::exists(file) && around.model() == fs::canonical(path_))
    file = around.source_index_file();
  if (!fs::exists(file)) return;
  const int64_t overlap = SourceIndex(MappedFile(File(file, O_RDONLY))).count_known(sources);
  if (overlap == 0) return;
  log::warn("{} of the {} test sentences are also in the training data of {}", overlap,
            sources.size(), path_);
}

void check_is_not_stored(const fs::path& output) {
  std::error_code absent;
  const fs::path file = fs::canonical(output, absent);
  if (absent || !fs::is_regular_file(file)) return;
  const auto is_beside = [&](const char* name) { return fs::exists(file.parent_path() / name); };
  static const std::regex names(
      R"(config\.yaml|request\.yaml|metrics\.jsonl|train\.log|corpus\.txt|sources\.bin|.*tokenizer\.model|.*vocabulary\.json)");
  const bool is_in_store =
      is_beside("config.yaml") && (is_beside("model.safetensors") || is_beside("metrics.jsonl"));
  if (file.extension() == ".safetensors" ||
      (is_in_store && std::regex_match(file.filename().string(), names))) {
    refuse("{}: belongs to a model or a run, and -o would replace it; choose another", output);
  }
}

}  // namespace tolk
