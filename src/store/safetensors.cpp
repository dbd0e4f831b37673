#include "store/safetensors.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace tolk {

Tensor map_tensor(const SafetensorsFile& file, const std::string& name, at::IntArrayRef shape) {
  static const std::map<std::string, at::ScalarType> types{
      {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}, {"I8", at::kChar}};
  const TensorEntry* entry = file.find(name);
  if (entry == nullptr || entry->shape != shape.vec()) {
    refuse("{}: has no tensor {} of shape {}; it does not belong with this configuration",
           file.path, name, shape.vec());
  }
  if (!types.contains(entry->type)) refuse("{}: {} is neither float nor int8", file.path, name);
  const at::ScalarType type = types.at(entry->type);
  const MappedFile mapped = file.map(*entry);
  const std::string_view bytes = mapped.bytes();
  // NOLINTNEXTLINE(*-const-cast): LibTorch has no constant tensors
  Tensor tensor = at::from_blob(const_cast<char*>(bytes.data()), shape, [mapped](void*) {}, type);
  if (reinterpret_cast<uintptr_t>(bytes.data()) % c10::elementSize(type) == 0) return tensor;
  tensor = at::empty(shape, type);
  bytes.copy(static_cast<char*>(tensor.data_ptr()), bytes.size());
  return tensor;
}

Tensor read_tensor(const SafetensorsFile& file, const std::string& name, at::IntArrayRef shape) {
  return map_tensor(file, name, shape).to(at::kFloat, /*non_blocking=*/false, /*copy=*/true);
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
  SafetensorsWriter output(file, header);
  for (const TensorEntry& entry : header.entries) {
    const Tensor& tensor = tensors.at(entry.name);
    const Tensor stored = tensor.detach().to(at::kCPU, stored_type(tensor)).contiguous();
    output.write({static_cast<const char*>(stored.const_data_ptr()), stored.nbytes()});
  }
  output.commit();
}

}  // namespace tolk
