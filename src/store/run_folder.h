#pragma once

#include <optional>

#include "base/files.h"
#include "config/fields.h"
#include "corpus/training_data.h"

namespace tolk {

// The folder of `--out`, held against other trainers. See docs/files.md.
class RunFolder {
 public:
  // Writes nothing yet. Refuses a folder that holds anything but a run.
  explicit RunFolder(fs::path path);

  bool has_run() const { return fs::exists(config_file()); }
  // `request` has the keys that the user asked for, as against those that tolk chose.
  void create(const std::vector<Field>& request, const Config& config, const TrainingData& data);

  Config stored_config() const;
  // The stored configuration, with what `request` changes against the request that the run was last
  // given. Refuses, showing the difference, a change that a run cannot take midway.
  Config resumed_config(const std::vector<Field>& request) const;
  void check_corpus(const std::string& fingerprint) const;
  // Training on may end with a worse model, so a finished one is first copied to model-step-N.
  void keep_finished_model(int step) const;
  void store_request(const std::vector<Field>& request) const;
  void store_config(const Config& config) const;

  const fs::path& path() const { return path_; }
  fs::path checkpoints() const { return path_ / "checkpoints"; }
  fs::path model() const { return path_ / "model"; }
  fs::path metrics_file() const { return path_ / "metrics.jsonl"; }
  fs::path events() const { return path_ / "tensorboard"; }
  fs::path log_file() const { return path_ / "train.log"; }

 private:
  void take_over();
  fs::path config_file() const { return path_ / "config.yaml"; }
  fs::path corpus_file() const { return path_ / "corpus.txt"; }
  fs::path request_file() const { return path_ / "request.yaml"; }

  fs::path path_;
  std::optional<File> lock_;
};

// If a run, or the run around a model folder, is known to have trained on some of these.
void warn_of_overlap(const fs::path& run_or_model, const std::vector<std::string>& sources);

}  // namespace tolk
