#include "text/tokenizer.h"

#include <sentencepiece_processor.h>
#include <sentencepiece_trainer.h>

#include <future>
#include <regex>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// SentencePiece writes a space as U+2581, so a real U+2581 travels as the non-character U+FDD0.
constexpr std::string_view kSpaceMark = "\u2581";
constexpr std::string_view kEscapedSpaceMark = "\uFDD0";

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace

Tokenizer Tokenizer::learn(const std::vector<std::string>& lines, const TokenizerOptions& options) {
  const auto train = [&](int size, std::string& model) {
    // A map, because SentencePiece splits an argument string at spaces and commas.
    return sentencepiece::SentencePieceTrainer::Train(
        {{"model_type", names_of(options.type).at(static_cast<size_t>(options.type))},
         {"vocab_size", std::to_string(size)},
         {"hard_vocab_limit", "false"},
         {"character_coverage", std::to_string(options.character_coverage)},
         {"byte_fallback", "true"},
         {"normalization_rule_name", "identity"},
         {"max_sentence_length", "16384"},
         {"num_threads", "4"},  // fixed, since the unigram model depends on it
         {"minloglevel", "2"}},
        lines, &model);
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

Tokenizer Tokenizer::load(const Path& file) { return {read_file(file), file}; }

Tokenizer::Tokenizer(std::string serialized, const Path& origin)
    : serialized_(std::make_shared<const std::string>(std::move(serialized))) {
  auto processor = std::make_shared<sentencepiece::SentencePieceProcessor>();
  if (!processor->LoadFromSerializedProto(*serialized_).ok()) {
    refuse("{}: not a whole SentencePiece model; restore it from a copy", origin);
  }
  processor_ = std::move(processor);
}

Tokens Tokenizer::encode(std::string_view text) const {
  return processor_->EncodeAsIds(replace_all(normalize(text), kSpaceMark, kEscapedSpaceMark));
}

std::string Tokenizer::decode(std::span<const Token> tokens) const {
  const std::string text = processor_->DecodeIds({tokens.begin(), tokens.end()});
  return normalize(replace_all(text, kEscapedSpaceMark, kSpaceMark));
}

std::vector<Tokens> Tokenizer::resample(const std::vector<std::span<const Token>>& sentences,
                                        double strength, uint32_t seed) const {
  // SentencePiece seeds a generator once for each thread, so only a new thread starts afresh.
  sentencepiece::SetRandomGeneratorSeed(seed >> 1);  // its all-ones seed means "random"
  const auto cut_all = [&] {
    std::vector<Tokens> cuts;
    cuts.reserve(sentences.size());
    for (const auto tokens : sentences) {
      const std::string text = processor_->DecodeIds({tokens.begin(), tokens.end()});
      cuts.push_back(processor_->SampleEncodeAsIds(text, -1, static_cast<float>(strength)));
    }
    return cuts;
  };
  return std::async(std::launch::async, cut_all).get();
}

int Tokenizer::size() const { return processor_->GetPieceSize(); }

const std::string& Tokenizer::piece(Token token) const { return processor_->IdToPiece(token); }

Token Tokenizer::token(std::string_view piece) const { return processor_->PieceToId(piece); }

bool Tokenizer::starts_word(Token token) const { return piece(token).starts_with(kSpaceMark); }

bool Tokenizer::starts_character(Token token) const {
  // UTF-8 continues a character with the bytes <0x80> to <0xBF>.
  return !processor_->IsByte(token) || piece(token) < "<0x80>" || piece(token) > "<0xBF>";
}

}  // namespace tolk
