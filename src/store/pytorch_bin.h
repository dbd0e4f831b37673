#pragma once

#include "base/files.h"

namespace tolk {

// From what torch.save() makes of a state dict, in the zip layout or the one before it. Nothing in
// the file is run. Tensors that are not floats are left out.
void convert_to_safetensors(const fs::path& pytorch_bin, const fs::path& out);

}  // namespace tolk
