#pragma once

#include "store/model_folder.h"

// Hugging Face's MarianMT models, such as those of OPUS-MT. `out` is an empty folder.
namespace tolk::marian {

// `source` is a folder, or else a name on the hub.
void import_model(const std::string& source, const Path& out);
void export_model(const ModelFolder& model, const Path& out);

// Into a new folder, with the files that import_model() reads.
void download_model(const std::string& name, const Path& folder);

}  // namespace tolk::marian
