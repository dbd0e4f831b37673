#pragma once

#include <string>

#include "base/download.h"

namespace tolk::hf {

// One revision of a model on the hub, with the variables and the cache of huggingface_hub.
class Snapshot {
 public:
  // Gets its config.json, or refuses. `scratch` takes the files of a hub that names no commit.
  Snapshot(std::string name, std::string revision, const fs::path& scratch);

  // False if the model has no such file.
  bool fetch(const std::string& file);
  const fs::path& folder() const { return folder_; }

 private:
  bool download_to(const fs::path& folder, const std::string& file);

  std::string name_;
  std::string revision_;
  bool is_offline_;
  HttpExchange exchange_;
  fs::path folder_;
};

}  // namespace tolk::hf
