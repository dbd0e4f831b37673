#pragma once

#include <optional>

#include "config/settings.h"
#include "store/checkpoint_files.h"

namespace tolk {

// What is in a run's folder, for reading or for the one who holds it. See docs/files.md.
class RunFiles {
 public:
  explicit RunFiles(fs::path path) : path_(std::move(path)) {}

  // As against a model folder, or a run that was killed before its first step.
  bool has_trained() const { return fs::exists(metrics_file()); }
  Settings stored_settings() const;
  Config stored_config() const;
  std::optional<Config> config_if_begun() const {
    if (!fs::exists(request_file()) || !fs::exists(config_file())) return std::nullopt;
    return stored_config();
  }
  // The keys that the user last asked for, as against those that tolk chose.
  Settings stored_request() const { return read_settings(request_file()); }

  const fs::path& path() const { return path_; }
  CheckpointFiles checkpoints() const { return CheckpointFiles(path_ / "checkpoints"); }
  fs::path model() const { return path_ / "model"; }
  fs::path metrics_file() const { return path_ / "metrics.jsonl"; }
  fs::path log_file() const { return path_ / "train.log"; }
  // For TensorBoard, which reads them in the order of their names.
  fs::path event_file(double unix_time) const;

  // If the run, or the run around a model folder, is known to have trained on some of these.
  void warn_of_overlap(const std::vector<std::string>& sources) const;

 protected:
  fs::path config_file() const { return path_ / "config.yaml"; }
  fs::path request_file() const { return path_ / "request.yaml"; }
  fs::path corpus_file() const { return path_ / "corpus.txt"; }
  fs::path source_index_file() const { return path_ / "sources.bin"; }

 private:
  fs::path path_;
};

// Refuses a path for a command's output that would replace a part of a model or a run.
void check_is_not_stored(const fs::path& output);

}  // namespace tolk
