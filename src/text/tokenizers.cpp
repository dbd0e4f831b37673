#include "text/tokenizers.h"

#include "base/files.h"
#include "base/sha256.h"

namespace tolk {
namespace {

constexpr const char* kTargetFile = "tokenizer.model";
constexpr const char* kSourceFile = "source_tokenizer.model";

}  // namespace

Tokenizers::Files Tokenizers::read_files(const Path& folder) {
  Files files{{kTargetFile, read_file(folder / kTargetFile)}};
  if (fs::exists(folder / kSourceFile)) files[kSourceFile] = read_file(folder / kSourceFile);
  return files;
}

Tokenizers Tokenizers::from_files(const Files& files, const Path& folder) {
  const auto named = [&](const char* name) { return Tokenizer(files.at(name), folder / name); };
  return Tokenizers(named(kTargetFile),
                    files.contains(kSourceFile) ? std::optional(named(kSourceFile)) : std::nullopt);
}

Tokenizers::Files Tokenizers::files() const {
  Files files{{kTargetFile, target_.serialized()}};
  if (source_) files[kSourceFile] = source_->serialized();
  return files;
}

void Tokenizers::save(const Path& folder) const {
  if (is_joint()) fs::remove(folder / kSourceFile);  // of a start that was killed
  for (const auto& [name, bytes] : files()) write_file_if_changed(folder / name, bytes);
}

std::string checksum(const Tokenizers::Files& files) {
  Sha256 hash;
  for (const auto& [name, bytes] : files) hash.add(bytes);
  return hash.finish();
}

}  // namespace tolk
