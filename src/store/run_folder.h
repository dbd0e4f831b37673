#pragma once

#include <optional>

#include "corpus/training_data.h"
#include "store/run_files.h"

namespace tolk {

// The folder of `--out`, held against other trainers.
class RunFolder : public RunFiles {
 public:
  // Writes nothing yet. Refuses a folder that holds anything but a run.
  explicit RunFolder(fs::path path);

  bool has_run() const { return fs::exists(config_file()); }
  // `request` has the keys that the user asked for.
  void create(const std::vector<Field>& request, const Config& config, const TrainingData& data);

  void note_checkpoint() const { fs::remove(unsaved_marker()); }
  // As against a run that was killed before its first one. Starting again would replace its model.
  bool has_lost_checkpoints() const;
  int last_logged_step() const;

  void check_corpus(const std::string& fingerprint) const;
  // Training on may end with a worse model, so a finished one is first copied to model-step-N.
  void keep_finished_model(int step) const;
  void store_request(const std::vector<Field>& request) const;
  void store_config(const Config& config) const;

 private:
  void lock();
  fs::path unsaved_marker() const { return path() / ".no-checkpoint-yet"; }

  std::optional<File> lock_;
};

}  // namespace tolk
