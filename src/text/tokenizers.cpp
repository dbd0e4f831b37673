#include "text/tokenizers.h"

#include "base/files.h"
#include "base/sha256.h"

namespace tolk {
namespace {

constexpr const char* kTargetFile = "tokenizer.model";
constexpr const char* kSourceFile = "source_tokenizer.model";
constexpr const char* kVocabularyFile = "vocabulary.json";
constexpr const char* kSourceVocabularyFile = "source_vocabulary.json";
constexpr std::array kOptionalFiles{kSourceFile, kVocabularyFile, kSourceVocabularyFile};

}  // namespace

Tokenizers::Files Tokenizers::read_files(const Path& folder) {
  Files files{{kTargetFile, read_file(folder / kTargetFile)}};
  for (const char* name : kOptionalFiles) {
    if (fs::exists(folder / name)) files[name] = read_file(folder / name);
  }
  return files;
}

Tokenizers Tokenizers::from_files(const Files& files, const Path& folder) {
  using Shared = std::shared_ptr<const Vocabulary>;
  const auto vocabulary = [&](const char* name, const Shared& otherwise) {
    return files.contains(name) ? std::make_shared<const Vocabulary>(files.at(name), folder / name)
                                : otherwise;
  };
  Tokenizer target(files.at(kTargetFile), folder / kTargetFile,
                   vocabulary(kVocabularyFile, nullptr));
  if (!files.contains(kSourceFile)) return Tokenizers(target);
  return Tokenizers(target, Tokenizer(files.at(kSourceFile), folder / kSourceFile,
                                      vocabulary(kSourceVocabularyFile, target.vocabulary())));
}

Tokenizers::Files Tokenizers::files() const {
  Files files{{kTargetFile, target_.serialized()}};
  if (source_) files[kSourceFile] = source_->serialized();
  if (target_.vocabulary()) files[kVocabularyFile] = target_.vocabulary()->serialized();
  if (source().vocabulary() != target_.vocabulary()) {
    files[kSourceVocabularyFile] = source().vocabulary()->serialized();
  }
  return files;
}

void Tokenizers::save(const Path& folder) const {
  const Files own = files();
  for (const char* name : kOptionalFiles) {
    if (!own.contains(name)) fs::remove(folder / name);  // of a start that was killed
  }
  for (const auto& [name, bytes] : own) write_file_if_changed(folder / name, bytes);
}

bool Tokenizers::is_joint() const {
  return !source_ || (target_.vocabulary() && source_->vocabulary() == target_.vocabulary());
}

std::string checksum(const Tokenizers::Files& files) {
  Sha256 hash;
  for (const auto& [name, bytes] : files) hash.add(bytes);
  return hash.finish();
}

}  // namespace tolk
