#pragma once

#include <memory>
#include <optional>

#include "text/tokenizer.h"

namespace tolk {

// What a model's tokenizers are made from. What the source lacks, it shares with the target.
struct TokenizerFiles {
  std::optional<TokenizerFile> source_model{};
  std::optional<TokenizerFile> source_vocabulary{};
  std::optional<TokenizerFile> target_model{};       // always there
  std::optional<TokenizerFile> target_vocabulary{};  // of an imported model

  // Stored models have this, so the order above is part of their format.
  std::string sha256() const;
};

// A model's subwords: one tokenizer for both languages, or one for each. Copies share them.
class Tokenizers {
 public:
  explicit Tokenizers(TokenizerFiles files);

  const TokenizerFiles& files() const { return *files_; }
  const Tokenizer& source() const { return *source_; }
  const Tokenizer& target() const { return *target_; }
  // Whether an id means the same on both sides.
  bool is_joint() const;
  Vocabularies vocabularies(std::string_view prompt = {}) const {
    return {source_->size(), target_->size(), target_->special_tokens(), source_->encode(prompt)};
  }

 private:
  std::shared_ptr<const TokenizerFiles> files_;
  std::shared_ptr<const Tokenizer> source_;
  std::shared_ptr<const Tokenizer> target_;
};

}  // namespace tolk
