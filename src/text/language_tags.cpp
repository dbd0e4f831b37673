#include "text/language_tags.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "text/languages.h"

namespace tolk {
namespace {

// SentencePiece has no call for this. Its model is a protocol buffer, in which a repeated field
// grows by appending: here `pieces` (1), by a `piece` (1) of `type` (3) CONTROL (3).
void append_control_piece(std::string& model, const std::string& text) {
  const auto first_field = [](const std::string& bytes) {  // of under 128 bytes
    return std::string{'\x0A', static_cast<char>(bytes.size())} + bytes;
  };
  model += first_field(first_field(text) + "\x18\x03");
}

int match_of(std::string_view tag, const std::string& language) {
  return language_of_tag(tag) == language ? 3 : any_language_match(language_of_tag(tag), language);
}

}  // namespace

std::string find_language_tag(const Tokenizer& source, const std::string& language) {
  std::string best;
  int best_match = 0;
  for (const std::string& tag : source.language_tags()) {
    if (const int match = match_of(tag, language); match > best_match)
      std::tie(best, best_match) = std::pair(tag, match);
  }
  return best;
}

std::string with_language_tag(const Tokenizer& source, const std::string& tag,
                              std::string_view line) {
  const bool is_needed = !tag.empty() && !source.has_piece(source.leading_language_tag(line));
  return (is_needed ? tag + ' ' : "") + std::string(line);
}

Tokenizers add_language_tags(const Tokenizers& tokenizers, std::span<const std::string> tags) {
  TokenizerFiles files = tokenizers.files();
  auto& vocabulary = files.source_vocabulary ? files.source_vocabulary : files.target_vocabulary;
  auto& model = files.source_model ? files.source_model : files.target_model;
  for (const std::string& tag : tags) {
    const auto is_same = [&](const std::string& has) {
      return match_of(has, language_of_tag(tag)) > 1;
    };
    if (std::ranges::any_of(tokenizers.source().language_tags(), is_same)) continue;
    if (vocabulary) {
      auto pieces = nlohmann::json::parse(vocabulary->bytes);
      pieces.push_back(tag);
      vocabulary->bytes = pieces.dump();
    } else {
      append_control_piece(model.value().bytes, tag);
    }
  }
  return tags.empty() ? tokenizers : Tokenizers(std::move(files));
}

}  // namespace tolk
