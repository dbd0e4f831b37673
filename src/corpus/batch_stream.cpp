#include "corpus/batch_stream.h"

#include "corpus/encode.h"

namespace tolk {

std::vector<Example> BatchStream::next(DataPosition& position, int step) {
  if (position.epoch != epoch_number_) begin_epoch(position.epoch);
  // Another release of SentencePiece may sample a shorter epoch than a resumed run was in.
  const size_t index = std::min<size_t>(position.batch, epoch_.size() - 1);
  std::vector<Example> batch = epoch_.batch(corpus_, index);
  if (++position.batch >= std::ssize(epoch_)) position = {.epoch = position.epoch + 1, .batch = 0};

  if (step <= config_.training.two_way_steps) {
    for (size_t i = step % 2; i < batch.size(); i += 2) std::swap(batch[i].source, batch[i].target);
  }
  return batch;
}

void BatchStream::begin_epoch(int number) {
  // Negative streams, since the steps use the positive ones for dropout.
  Random random = Random(config_.training.seed).fork(-1 - number);
  if (config_.tokenizer.sampling > 0) {
    const Resampling resampling{config_.tokenizer.sampling, config_.model.max_positions - 1,
                                random.next()};
    corpus_ = data_.train;  // frees the last epoch's file first
    corpus_ = EncodedCorpus(map_temporary(data_.scratch, [&](BufferedWriter& file) {
      CorpusWriter writer(file);
      resample(data_.train, data_.tokenizers, resampling, threads_, writer);
      writer.finish();
    }));
  }
  epoch_ = Epoch(corpus_, data_.weights, config_.training, random);
  epoch_number_ = number;
}

}  // namespace tolk
