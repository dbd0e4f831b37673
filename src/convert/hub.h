#pragma once

#include <string>

#include "base/download.h"

namespace tolk::hf {

// One revision of a model on the hub, with the variables and the cache of huggingface_hub.
class Snapshot {
 public:
  // Gets its config.json, or refuses. `scratch` takes the files of a hub that names no commit.
  Snapshot(std::string name, std::string revision, fs::path scratch);

  // False if the model has no such file.
  bool fetch(const std::string& file);
  const fs::path& folder() const { return folder_; }

 private:
  // The commit that the revision names, which may be empty. Refuses if there is no such model.
  std::string ask_for_commit();
  std::string address_of(const std::string& file) const;

  std::string name_;
  std::string revision_;
  bool is_offline_;
  std::string token_;
  fs::path folder_;
};

}  // namespace tolk::hf
