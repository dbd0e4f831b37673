#pragma once

#include <memory>

#include "text/tokenizer.h"

namespace sentencepiece {
class SentencePieceProcessor;
}

// What the two kinds of tokenizer share.
namespace tolk {

using SentencePieceModel = std::shared_ptr<const sentencepiece::SentencePieceProcessor>;

constexpr std::string_view kMetaspace = "\u2581";  // how a piece writes a space

SentencePieceModel load_sentence_piece(const TokenizerFile& file);

// In the order of SentencePiece's own ids.
std::vector<std::string> list_pieces(const TokenizerFile& file);

// As Tokenizer::seed_sampling.
void seed_sentence_piece(const SentencePieceModel& model, uint32_t seed);

}  // namespace tolk
