#include "store/model_of_weights.h"

#include "base/error.h"
#include "store/run_files.h"

namespace tolk {

ModelFolder model_of_weights(const Path& file) {
  const Path folder = fs::canonical(file).parent_path();
  const bool is_in_model = fs::exists(folder / "config.yaml");
  if (file.extension() != ".safetensors" ||
      !(is_in_model || RunFiles(folder.parent_path()).has_trained())) {
    refuse("{}: neither a model nor a checkpoint in its run's folder", file);
  }
  return open_model_folder(is_in_model ? folder : folder.parent_path());
}

}  // namespace tolk
