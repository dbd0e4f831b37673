#include "store/run_files.h"

#include <fcntl.h>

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

}  // namespace tolk
