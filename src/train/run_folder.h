#pragma once

#include <optional>

#include "base/files.h"
#include "config/options.h"
#include "text/tokenizer.h"

namespace tolk {

// The folder of `--out`, held against other trainers. See docs/files.md.
class RunFolder {
 public:
  // Writes nothing yet. Refuses a folder that holds anything but a run.
  explicit RunFolder(fs::path path);

  bool has_run() const { return fs::exists(config_file()); }
  void create(const Config& request, const Config& config, const Tokenizer& tokenizer);

  Config stored_config() const;
  // The stored configuration, with what `request` changes against the request that the run was last
  // given. Refuses, showing the difference, a change that a run cannot take midway.
  Config resumed_config(Config request) const;
  void store_request(const Config& request) const;
  void store_config(const Config& config) const;
  Tokenizer tokenizer() const { return Tokenizer::load(tokenizer_file()); }

  const fs::path& path() const { return path_; }
  fs::path checkpoints() const { return path_ / "checkpoints"; }
  fs::path model() const { return path_ / "model"; }
  fs::path metrics_file() const { return path_ / "metrics.jsonl"; }
  fs::path log_file() const { return path_ / "train.log"; }

 private:
  void take_over();
  fs::path config_file() const { return path_ / "config.yaml"; }
  fs::path request_file() const { return path_ / "request.yaml"; }
  fs::path tokenizer_file() const { return path_ / "tokenizer.model"; }

  fs::path path_;
  std::optional<File> lock_;
};

}  // namespace tolk
