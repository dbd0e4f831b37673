#pragma once

#include "model/parameters.h"
#include "store/safetensors_header.h"

namespace tolk {

// The file's own bytes, which cannot be written. Refuses if there is no such tensor with that
// shape.
Tensor map_tensor(const SafetensorsFile& file, const std::string& name, at::IntArrayRef shape);
// A copy of that, in fp32.
Tensor read_tensor(const SafetensorsFile& file, const std::string& name, at::IntArrayRef shape);

// As fp32, unless they are int8. The file is replaced only once the new one is whole.
void write_safetensors(const fs::path& file, const NamedTensors& tensors,
                       const Metadata& metadata = {});

}  // namespace tolk
