#include "store/safetensors.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace tolk {

Tensor read_tensor(SafetensorsFile& file, const std::string& name, at::IntArrayRef shape) {
  const TensorEntry* entry = file.find(name);
  if (entry == nullptr || entry->shape != shape.vec()) {
    refuse("{}: has no tensor {} of shape {}; it does not belong with this configuration",
           file.path, name, shape.vec());
  }
  static const std::map<std::string, at::ScalarType> types{
      {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}, {"I8", at::kChar}};
  const Tensor tensor = at::empty(shape, types.at(entry->type));
  file.stream.seekg(file.first_byte + static_cast<std::streamoff>(entry->begin));
  file.stream.read(static_cast<char*>(tensor.data_ptr()),
                   static_cast<std::streamsize>(tensor.nbytes()));
  if (!file.stream) fail("{}: cannot read {}", file.path, name);
  return tensor.to(at::kFloat);
}

void write_safetensors(const fs::path& file, const NamedTensors& tensors,
                       const Metadata& metadata) {
  SafetensorsHeader header{.entries = {}, .metadata = metadata};
  const auto stored_type = [](const Tensor& tensor) {
    return tensor.scalar_type() == at::kChar ? at::kChar : at::kFloat;
  };
  // Floats come first, so that each is aligned.
  uint64_t end = 0;
  for (const auto& [type, type_name] : {std::pair(at::kFloat, "F32"), std::pair(at::kChar, "I8")}) {
    for (const auto& [name, tensor] : tensors) {
      if (stored_type(tensor) != type) continue;
      const uint64_t begin = std::exchange(end, end + (tensor.numel() * c10::elementSize(type)));
      header.entries.push_back({name, type_name, tensor.sizes().vec(), begin, end});
    }
  }
  AtomicFile output(file);
  output.write(serialize(header));
  for (const TensorEntry& entry : header.entries) {
    const Tensor& tensor = tensors.at(entry.name);
    const Tensor stored = tensor.detach().to(at::kCPU, stored_type(tensor)).contiguous();
    output.write({static_cast<const char*>(stored.const_data_ptr()), stored.nbytes()});
  }
  output.commit();
}

}  // namespace tolk
