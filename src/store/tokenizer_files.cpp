#include "store/tokenizer_files.h"

#include <array>

namespace tolk {
namespace {

constexpr std::array kTokenizerNames{
    std::pair("tokenizer.model", &TokenizerFiles::target_model),
    std::pair("vocabulary.json", &TokenizerFiles::target_vocabulary),
    std::pair("source_tokenizer.model", &TokenizerFiles::source_model),
    std::pair("source_vocabulary.json", &TokenizerFiles::source_vocabulary)};

}  // namespace

FilesByName by_name(const TokenizerFiles& files) {
  FilesByName named;
  for (const auto& [name, member] : kTokenizerNames) {
    if (const auto& file = files.*member) named[name] = file->bytes;
  }
  return named;
}

TokenizerFiles from_names(const FilesByName& files, const fs::path& folder) {
  TokenizerFiles found;
  for (const auto& [name, member] : kTokenizerNames) {
    if (files.contains(name)) found.*member = {files.at(name), folder / name};
  }
  return found;
}

TokenizerFiles read_tokenizer_files(const fs::path& folder) {
  FilesByName files;
  for (const auto& [name, member] : kTokenizerNames) {
    const bool is_required = member == &TokenizerFiles::target_model;
    if (is_required || fs::exists(folder / name)) files[name] = read_file(folder / name);
  }
  return from_names(files, folder);
}

void write_tokenizer_files(const TokenizerFiles& files, const fs::path& folder) {
  for (const auto& [name, member] : kTokenizerNames) {
    if (const auto& file = files.*member) {
      write_file_if_changed(folder / name, file->bytes);
    } else {
      fs::remove(folder / name);  // of a start that was killed
    }
  }
}

}  // namespace tolk
