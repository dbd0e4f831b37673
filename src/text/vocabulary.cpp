#include "text/vocabulary.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace tolk {

Vocabulary::Vocabulary(const TokenizerFile& file) {
  try {
    pieces_ = nlohmann::json::parse(file.bytes);
  } catch (const nlohmann::json::exception&) {
    pieces_.clear();
  }
  if (pieces_.size() < 4)
    refuse("{}: not a JSON list of subwords; restore it from a copy", file.origin);
  for (Token token = 0; token < size(); ++token) {
    const std::string& piece = pieces_[token];
    tokens_.emplace(piece, token);
    if (piece.starts_with(">>") && piece.ends_with("<<")) language_tags_.push_back(piece);
  }
}

Token Vocabulary::token(const std::string& piece) const {
  const auto found = tokens_.find(piece);
  return found == tokens_.end() ? kSpecialTokens.unk : found->second;
}

}  // namespace tolk
