#pragma once

#include <map>

#include "base/files.h"
#include "text/tokenizers.h"

// The tokenizers' files in a model or run folder.
namespace tolk {

using FilesByName = std::map<std::string, std::string>;

FilesByName by_name(const TokenizerFiles& files);
// `folder` is for messages.
TokenizerFiles from_names(const FilesByName& files, const fs::path& folder);

TokenizerFiles read_tokenizer_files(const fs::path& folder);
void write_tokenizer_files(const TokenizerFiles& files, const fs::path& folder);

}  // namespace tolk
