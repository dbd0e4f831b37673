#include "store/stored_model.h"

#include "base/error.h"
#include "store/safetensors.h"

namespace tolk {

Transformer load_model(const ModelFolder& folder, const ops::BackendOptions& backend) {
  SafetensorsFile file(folder.weights_file());
  size_t used = 0;
  const auto read = [&](const std::string& name, at::IntArrayRef shape, Role /*role*/) {
    ++used;
    const Tensor values = read_tensor(file, name, shape);
    if (file.find(name)->type != "I8") return values;
    ++used;
    return values.mul_(read_tensor(file, name + kScaleSuffix, {shape[0]}).unsqueeze(1));
  };
  Transformer model(folder.config.model, folder.tokenizers.vocabularies(), read, backend);
  if (file.header.entries.size() != used) {
    refuse("{}: has {} tensors, but config.yaml describes a model of {}", folder.weights_file(),
           file.header.entries.size(), used);
  }
  return model;
}

bool is_stored_in_int8(const ModelFolder& folder) {
  return SafetensorsFile(folder.weights_file()).find(std::string("output") + kScaleSuffix) !=
         nullptr;
}

void save_model(const ModelFolder& folder, const NamedTensors& weights) {
  fs::create_directories(folder.path);
  write_safetensors(folder.weights_file(), weights);
  write_description(folder);
}

NamedTensors in_int8(const Transformer& model) {
  NamedTensors weights = model.weights();
  for (const Parameter& parameter : model.parameters()) {
    // Those that Storage::int8 rounds.
    if (!parameter.name.ends_with(".weight") && parameter.role != Role::embedding) continue;
    const ops::Quantized rounded = ops::quantize(parameter.value.detach());
    weights[parameter.name] = rounded.values;
    weights[parameter.name + kScaleSuffix] = rounded.scales;
  }
  return weights;
}

}  // namespace tolk
