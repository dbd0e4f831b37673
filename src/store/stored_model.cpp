#include "store/stored_model.h"

#include "base/error.h"
#include "store/safetensors.h"

namespace tolk {
namespace {

constexpr const char* kBitsKey = "weight_bits";

std::optional<int> bits_of(const SafetensorsFile& file) {
  if (std::ranges::count(file.header.entries, "I8", &TensorEntry::type) == 0) return std::nullopt;
  const auto bits = file.header.metadata.find(kBitsKey);
  if (bits == file.header.metadata.end()) return 7;  // before format 4
  if (bits->second != "7" && bits->second != "8") {
    refuse("{}: {} is '{}', and this tolk reads 7 and 8", file.path, kBitsKey, bits->second);
  }
  return std::stoi(bits->second);
}

ops::Quantized map_quantized(const SafetensorsFile& file, const ParameterSpec& spec, int bits) {
  const Tensor values = map_tensor(file, spec.name, spec.shape);
  const auto [least, most] = values.aminmax();
  if (std::max(-least.item<int>(), most.item<int>()) > 1 << (bits - 1)) {
    refuse("{}: {} has values of more than the {} bits that the file states", file.path, spec.name,
           bits);
  }
  return {values, read_tensor(file, spec.name + kScaleSuffix, {spec.shape[0]}), bits};
}

}  // namespace

Transformer load_model(const ModelFolder& folder, const ops::BackendOptions& backend) {
  const SafetensorsFile file(folder.weights_file());
  file.verify();
  const int bits = bits_of(file).value_or(0);
  size_t used = 0;
  // A matrix is packed straight from the file's pages. The model keeps none of those.
  const auto read = [&](const ParameterSpec& spec) -> WeightValues {
    ++used;
    const TensorEntry* entry = file.find(spec.name);
    if (entry == nullptr || entry->type != "I8") {
      return (spec.is_packed ? map_tensor : read_tensor)(file, spec.name, spec.shape);
    }
    ++used;
    return map_quantized(file, spec, bits);
  };
  const ModelOptions& options = folder.config.model;
  Transformer model(options, folder.tokenizers.vocabularies(options.prompt), read, backend);
  if (file.header.entries.size() != used) {
    refuse("{}: has {} tensors, but config.yaml describes a model of {}", folder.weights_file(),
           file.header.entries.size(), used);
  }
  return model;
}

std::optional<int> stored_int8_bits(const ModelFolder& folder) {
  return bits_of(SafetensorsFile(folder.weights_file()));
}

void save_model(const ModelFolder& folder, const NamedTensors& weights,
                std::optional<int> int8_bits) {
  NamedTensors tensors = weights;
  Metadata metadata;
  if (int8_bits) {
    metadata[kBitsKey] = std::to_string(*int8_bits);
    for (const ParameterSpec& spec :
         Transformer::list_parameters(folder.config.model, folder.tokenizers.vocabularies())) {
      if (!spec.is_packed) continue;
      const ops::Quantized rounded = ops::quantize(weights.at(spec.name), *int8_bits);
      tensors[spec.name] = rounded.values;
      tensors[spec.name + kScaleSuffix] = rounded.scales;
    }
  }
  fs::create_directories(folder.path);
  write_safetensors(folder.weights_file(), tensors, metadata);
  write_description(folder);
}

}  // namespace tolk
