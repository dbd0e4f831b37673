#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tolk {

using Token = int32_t;
using Tokens = std::vector<Token>;

// The ids of an imported model's pieces, which are not SentencePiece's own. Stored as a JSON list.
class Vocabulary {
 public:
  // `origin` is named if the text is damaged.
  Vocabulary(std::string serialized, const std::filesystem::path& origin);

  int size() const { return static_cast<int>(pieces_.size()); }
  const std::string& piece(Token token) const { return pieces_.at(token); }
  Token token(const std::string& piece) const;  // 0 if there is no such piece
  const std::string& serialized() const { return serialized_; }

  // A multilingual model is told the target language by a mark such as >>fr<< before the text.
  const std::vector<std::string>& language_tags() const { return language_tags_; }

 private:
  std::string serialized_;
  std::vector<std::string> pieces_;
  std::unordered_map<std::string, Token> tokens_;
  std::vector<std::string> language_tags_;
};

}  // namespace tolk
