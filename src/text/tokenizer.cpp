#include "text/tokenizer.h"

#include <sentencepiece_processor.h>
#include <sentencepiece_trainer.h>

#include <mutex>
#include <regex>

#include "base/error.h"
#include "base/log.h"
#include "text/unicode.h"
#include "text/word_sample.h"

namespace tolk {
namespace {

// SentencePiece writes a space as U+2581, so a real U+2581 travels as the non-character U+FDD0.
constexpr std::string_view kMetaspace = "\u2581";
constexpr std::string_view kEscapedMetaspace = "\uFDD0";

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Spares a copy of all the lines.
class LineFeed final : public sentencepiece::SentenceIterator {
 public:
  explicit LineFeed(std::span<const std::string_view> lines) : rest_(lines) {}

  bool done() const override { return rest_.empty(); }
  void Next() override { rest_ = rest_.subspan(1); }
  const std::string& value() const override { return line_ = rest_.front(); }
  sentencepiece::util::Status status() const override { return {}; }

 private:
  std::span<const std::string_view> rest_;
  mutable std::string line_;
};

}  // namespace

Tokenizer Tokenizer::learn(std::span<const std::string_view> lines,
                           const TokenizerOptions& options) {
  // SentencePiece takes about 100 bytes for each character of each distinct word.
  constexpr double kMostCharacters = 4e6;
  const std::vector<std::string> words = sample_words(lines, kMostCharacters);
  const std::vector<std::string_view> counted(words.begin(), words.end());
  LineFeed feed(words.empty() ? lines : counted);
  const auto train = [&](int size, std::string& model) {
    // A map, because SentencePiece splits an argument string at spaces and commas.
    return sentencepiece::SentencePieceTrainer::Train(
        {{"model_type", name_of(options.type)},
         {"vocab_size", std::to_string(size)},
         {"input_format", words.empty() ? "text" : "tsv"},
         {"hard_vocab_limit", "false"},
         {"character_coverage", std::to_string(options.character_coverage)},
         {"byte_fallback", "true"},
         {"normalization_rule_name", "identity"},
         {"max_sentence_length", "16384"},
         {"num_threads", "4"},  // fixed, since the unigram model depends on it
         {"minloglevel", "2"}},
        &feed, &model);
  };

  // Below the 256 bytes and three marks, SentencePiece would not say what the text needs.
  constexpr int kFixedPieces = 259;
  std::string model;
  const auto status = train(std::max(options.vocab_size, kFixedPieces), model);
  if (!status.ok()) {
    const std::string message = status.ToString();
    std::smatch least;
    if (!std::regex_search(message, least, std::regex(R"(required_chars\. \d+ vs (\d+))"))) {
      refuse("cannot learn subwords from this corpus: {}", message);
    }
    refuse(
        "tokenizer.vocab_size is {}, but this text needs at least {} for its characters; raise it",
        options.vocab_size, least.str(1));
  }
  Tokenizer tokenizer(std::move(model), "the new tokenizer");
  if (tokenizer.size() < options.vocab_size) {
    log::info("The corpus is too small for a vocabulary of {}; vocab_size shrinks to {}",
              options.vocab_size, tokenizer.size());
  }
  return tokenizer;
}

Tokenizer::Tokenizer(std::string serialized, const Path& origin,
                     std::shared_ptr<const Vocabulary> vocabulary)
    : serialized_(std::make_shared<const std::string>(std::move(serialized))),
      vocabulary_(std::move(vocabulary)) {
  auto processor = std::make_shared<sentencepiece::SentencePieceProcessor>();
  if (!processor->LoadFromSerializedProto(*serialized_).ok()) {
    refuse("{}: not a whole SentencePiece model; restore it from a copy", origin);
  }
  processor_ = std::move(processor);
}

Tokens Tokenizer::encode(std::string_view text) const {
  if (vocabulary_) return encode_by_vocabulary(normalize(text), 0);
  return processor_->EncodeAsIds(replace_all(normalize(text), kMetaspace, kEscapedMetaspace));
}

Tokens Tokenizer::encode_by_vocabulary(std::string_view text, double strength) const {
  Tokens tokens;
  // Anything else between such signs is a quotation.
  if (const std::string_view mark = leading_language_tag(text); token(mark) != kUnknown) {
    tokens.push_back(token(mark));
    text.remove_prefix(mark.size());
  }
  for (const std::string& piece :
       strength > 0 ? processor_->SampleEncodeAsPieces(text, -1, static_cast<float>(strength))
                    : processor_->EncodeAsPieces(text)) {
    const Token found = vocabulary_->token(piece);
    tokens.push_back(found > kEnd ? found : kUnknown);
  }
  return tokens;
}

std::string_view Tokenizer::leading_language_tag(std::string_view text) const {
  if (!vocabulary_ || vocabulary_->language_tags().empty() || !text.starts_with(">>")) return {};
  const size_t end = text.find("<<");
  return end == std::string_view::npos || text.find(' ') < end ? "" : text.substr(0, end + 2);
}

std::string Tokenizer::decode(std::span<const Token> tokens) const {
  if (vocabulary_) {
    std::vector<std::string> pieces;
    for (const Token token : tokens) {
      if (token > kEnd) pieces.push_back(piece(token));
    }
    // A piece of the other language's model passes through with its space mark.
    return normalize(replace_all(processor_->DecodePieces(pieces), kMetaspace, " "));
  }
  const std::string text = processor_->DecodeIds({tokens.begin(), tokens.end()});
  return normalize(replace_all(text, kEscapedMetaspace, kMetaspace));
}

void Tokenizer::seed_sampling(uint32_t seed) const {
  // The seed is global until this thread's first sample has taken it.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  sentencepiece::SetRandomGeneratorSeed(seed >> 1);  // its all-ones seed means "random"
  // Two pieces that could merge make it draw.
  for (int id = processor_->GetPieceSize() - 1; id > kEnd; --id) {
    if (processor_->IsByte(id) || to_code_points(processor_->IdToPiece(id)).size() < 2) continue;
    processor_->SampleEncodeAsIds(processor_->DecodeIds({id}), -1, 0.5);
    return;
  }
}

Tokens Tokenizer::resample(std::span<const Token> tokens, double strength) const {
  if (vocabulary_) return encode_by_vocabulary(decode(tokens), strength);
  return processor_->SampleEncodeAsIds(processor_->DecodeIds({tokens.begin(), tokens.end()}), -1,
                                       static_cast<float>(strength));
}

int Tokenizer::size() const {
  return vocabulary_ ? vocabulary_->size() : processor_->GetPieceSize();
}

const std::string& Tokenizer::piece(Token token) const {
  return vocabulary_ ? vocabulary_->piece(token) : processor_->IdToPiece(token);
}

Token Tokenizer::token(std::string_view piece) const {
  return vocabulary_ ? vocabulary_->token(std::string(piece)) : processor_->PieceToId(piece);
}

bool Tokenizer::starts_word(Token token) const { return piece(token).starts_with(kMetaspace); }

bool Tokenizer::starts_character(Token token) const {
  // UTF-8 continues a character with the bytes <0x80> to <0xBF>.
  return piece(token).size() != 6 || piece(token) < "<0x80>" || piece(token) > "<0xBF>";
}

}  // namespace tolk
