#include "store/stored_model.h"

#include "base/error.h"
#include "store/safetensors.h"

namespace tolk {

Transformer load_model(const ModelFolder& folder, const ops::BackendOptions& backend) {
  SafetensorsFile file(folder.weights_file());
  size_t used = 0;
  const auto read = [&](const ParameterSpec& spec) {
    ++used;
    Tensor values = read_tensor(file, spec.name, spec.shape);
    if (file.find(spec.name)->type != "I8") return values;
    ++used;
    return values.mul_(read_tensor(file, spec.name + kScaleSuffix, {spec.shape[0]}).unsqueeze(1));
  };
  Transformer model(folder.config.model, folder.tokenizers.vocabularies(), read, backend);
  if (file.header.entries.size() != used) {
    refuse("{}: has {} tensors, but config.yaml describes a model of {}", folder.weights_file(),
           file.header.entries.size(), used);
  }
  return model;
}

bool is_stored_in_int8(const ModelFolder& folder) {
  return std::ranges::count(SafetensorsFile(folder.weights_file()).header.entries, "I8",
                            &TensorEntry::type) > 0;
}

void save_model(const ModelFolder& folder, const NamedTensors& weights) {
  fs::create_directories(folder.path);
  write_safetensors(folder.weights_file(), weights);
  write_description(folder);
}

void save_model_in_int8(const ModelFolder& folder, NamedTensors weights) {
  for (const ParameterSpec& spec :
       Transformer::list_parameters(folder.config.model, folder.tokenizers.vocabularies())) {
    if (!spec.is_packed) continue;
    const ops::Quantized rounded = ops::quantize(weights.at(spec.name));
    weights[spec.name] = rounded.values;
    weights[spec.name + kScaleSuffix] = rounded.scales;
  }
  save_model(folder, weights);
}

}  // namespace tolk
