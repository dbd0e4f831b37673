#include "hub/stored_model.h"

#include "base/error.h"
#include "hub/safetensors.h"

namespace tolk {

Transformer load_model(const ModelFolder& folder, at::Device device) {
  SafetensorsFile file(folder.weights_file());
  Transformer model(folder.config.model, folder.tokenizers.sizes(),
                    [&](const std::string& name, at::IntArrayRef shape, Role /*role*/) {
                      return read_tensor(file, name, shape).to(device);
                    });
  if (file.header.entries.size() != model.parameters().size()) {
    refuse("{}: has {} tensors, but config.yaml describes a model of {}", folder.weights_file(),
           file.header.entries.size(), model.parameters().size());
  }
  return model;
}

void save_model(const ModelFolder& folder, const NamedTensors& weights) {
  fs::create_directories(folder.path);
  write_safetensors(folder.weights_file(), weights);
  write_description(folder);
}

}  // namespace tolk
