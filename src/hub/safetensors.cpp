#include "hub/safetensors.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace tolk {

Tensor read_tensor(SafetensorsFile& file, const std::string& name, at::IntArrayRef shape) {
  const auto entry = std::ranges::find(file.header.entries, name, &TensorEntry::name);
  if (entry == file.header.entries.end() || entry->shape != shape.vec()) {
    refuse("{}: has no tensor {} of shape {}; it does not belong with this config.yaml", file.path,
           name, shape.vec());
  }
  static const std::map<std::string, at::ScalarType> types{
      {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}};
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
  uint64_t end = 0;
  for (const auto& [name, tensor] : tensors) {
    const uint64_t begin = std::exchange(end, end + (tensor.numel() * sizeof(float)));
    header.entries.push_back({name, "F32", tensor.sizes().vec(), begin, end});
  }
  AtomicFile output(file);
  output.write(serialize(header));
  for (const auto& [name, tensor] : tensors) {
    const Tensor stored = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
    output.write({static_cast<const char*>(stored.const_data_ptr()), stored.nbytes()});
  }
  output.commit();
}

}  // namespace tolk
