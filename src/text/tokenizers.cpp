#include "text/tokenizers.h"

#include "base/sha256.h"
#include "text/imported_tokenizer.h"
#include "text/learned_tokenizer.h"

namespace tolk {
namespace {

using SharedVocabulary = std::shared_ptr<const Vocabulary>;

SharedVocabulary read_vocabulary(const std::optional<TokenizerFile>& file,
                                 const SharedVocabulary& otherwise) {
  return file ? std::make_shared<const Vocabulary>(*file) : otherwise;
}

std::shared_ptr<const Tokenizer> make_tokenizer(const TokenizerFile& model,
                                                const SharedVocabulary& vocabulary) {
  if (vocabulary) return std::make_shared<const ImportedTokenizer>(model, vocabulary);
  return std::make_shared<const LearnedTokenizer>(model);
}

}  // namespace

std::string TokenizerFiles::sha256() const {
  Sha256 hash;
  for (const auto* file : {&source_model, &source_vocabulary, &target_model, &target_vocabulary}) {
    if (*file) hash.add(file->value().bytes);
  }
  return hash.finish();
}

Tokenizers::Tokenizers(TokenizerFiles files)
    : files_(std::make_shared<const TokenizerFiles>(std::move(files))) {
  const SharedVocabulary of_target = read_vocabulary(files_->target_vocabulary, nullptr);
  source_ = target_ = make_tokenizer(files_->target_model.value(), of_target);
  if (const auto& model = files_->source_model) {
    source_ = make_tokenizer(*model, read_vocabulary(files_->source_vocabulary, of_target));
  }
}

bool Tokenizers::is_joint() const {
  return !files_->source_model || (files_->target_vocabulary && !files_->source_vocabulary);
}

}  // namespace tolk
