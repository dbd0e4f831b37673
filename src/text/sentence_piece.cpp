#include "text/sentence_piece.h"

#include <sentencepiece_processor.h>

#include <mutex>

#include "base/error.h"
#include "text/unicode.h"

namespace tolk {

SentencePieceModel load_sentence_piece(const TokenizerFile& file) {
  auto model = std::make_shared<sentencepiece::SentencePieceProcessor>();
  if (!model->LoadFromSerializedProto(file.bytes).ok()) {
    refuse("{}: not a whole SentencePiece model; restore it from a copy", file.origin);
  }
  return model;
}

std::vector<std::string> list_pieces(const TokenizerFile& file) {
  const SentencePieceModel model = load_sentence_piece(file);
  std::vector<std::string> pieces(model->GetPieceSize());
  for (int id = 0; id < model->GetPieceSize(); ++id) pieces[id] = model->IdToPiece(id);
  return pieces;
}

void seed_sentence_piece(const SentencePieceModel& model, uint32_t seed) {
  // The seed is global until this thread's first sample has taken it.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  sentencepiece::SetRandomGeneratorSeed(seed >> 1);  // its all-ones seed means "random"
  // Only a piece of several characters has a merge to drop, and so takes a random number.
  for (int id = model->GetPieceSize() - 1; id >= 0; --id) {
    if (model->IsByte(id) || model->IsControl(id) || model->IsUnknown(id)) continue;
    if (to_code_points(model->IdToPiece(id)).size() < 2) continue;
    model->SampleEncodeAsIds(model->DecodeIds({id}), -1, 0.5);
    return;
  }
}

}  // namespace tolk
