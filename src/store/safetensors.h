#pragma once

#include "model/parameters.h"
#include "store/safetensors_header.h"

namespace tolk {

// As fp32 on the CPU. Refuses if there is no such tensor with that shape.
Tensor read_tensor(SafetensorsFile& file, const std::string& name, at::IntArrayRef shape);

// As fp32, unless they are int8. The file is replaced only once the new one is whole.
void write_safetensors(const fs::path& file, const NamedTensors& tensors,
                       const Metadata& metadata = {});

}  // namespace tolk
