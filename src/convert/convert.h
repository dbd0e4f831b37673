#pragma once

#include "store/model_folder.h"

// Models in Hugging Face's layouts. `out` is an empty folder.
namespace tolk::hf {

// `source` is a folder, or else a name on the hub. Without a revision, that is main.
void import_model(const std::string& source, const std::string& revision, const Path& out);
void export_model(const ModelFolder& model, const Path& out);

}  // namespace tolk::hf
