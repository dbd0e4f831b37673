#include "corpus/batch_stream.h"

#include "corpus/encode.h"
#include "corpus/joined_pairs.h"

namespace tolk {
namespace {

// Of random numbers, apart from dropout's and the sampled softmax's.
constexpr uint64_t kCopyStream = 2ULL << 32;
constexpr uint64_t kJoinStream = 3ULL << 32;

}  // namespace

std::vector<Example> BatchStream::next(DataPosition& position, int step) {
  if (!present_ || position.epoch != present_->number) begin_epoch(position.epoch);
  const auto& [number, corpus, epoch] = present_.value();
  // Another release of SentencePiece may sample a shorter epoch than a resumed run was in.
  const size_t index = std::min<size_t>(position.batch, epoch.size() - 1);
  std::vector<Example> batch = epoch.batch(corpus, index);
  if (++position.batch >= std::ssize(epoch)) position = {.epoch = position.epoch + 1, .batch = 0};

  const Random random = Random(config_.training.seed).fork(step);
  augmented_.clear();
  if (config_.training.copy_augmentation > 0) augment(batch, random.fork(kCopyStream));
  if (config_.training.join_pairs > 0) {
    batch = join_pairs(batch, config_.training.join_pairs, config_.model.max_positions - 1,
                       data_.tokenizers, random.fork(kJoinStream), augmented_);
  }
  if (step <= config_.training.two_way_steps) {
    for (size_t i = step % 2; i < batch.size(); i += 2) {
      const size_t tags = leading_tags(batch[i].source, data_.tokenizers.source()).size();
      batch[i] = {batch[i].target, batch[i].source.subspan(tags)};
    }
  }
  return batch;
}

void BatchStream::augment(std::span<Example> batch, Random random) {
  for (Example& example : batch) {
    if (!random.happens(config_.training.copy_augmentation)) continue;
    std::optional<AugmentedPair> pair = with_made_up_word(example, data_.tokenizers, random);
    if (!pair || std::max(std::ssize(pair->source), std::ssize(pair->target)) >=
                     config_.model.max_positions) {
      continue;
    }
    const auto& [source, target] = augmented_.emplace_back(std::move(*pair));
    example = {source, target};
  }
}

void BatchStream::begin_epoch(int number) {
  present_.reset();  // frees the last epoch's file first
  if (next_.valid()) present_ = next_.get();
  if (!present_ || present_->number != number) present_ = shuffle(number);
  if (looks_ahead_) next_ = std::async(std::launch::async, &BatchStream::shuffle, this, number + 1);
}

BatchStream::Shuffled BatchStream::shuffle(int number) const {
  EncodedCorpus corpus = data_.train;
  // Negative streams, since the steps use the positive ones for dropout.
  Random random = Random(config_.training.seed).fork(-1 - number);
  if (config_.tokenizer.sampling > 0) {
    const Resampling resampling{config_.tokenizer.sampling, config_.model.max_positions - 1,
                                random.next()};
    corpus = EncodedCorpus(map_temporary(data_.scratch, [&](BufferedWriter& file) {
      CorpusWriter writer(file);
      resample(data_.train, data_.tokenizers, resampling, threads_, writer);
      writer.finish();
    }));
  }
  Epoch epoch(corpus, data_.weights, config_.training, random);
  return {number, std::move(corpus), std::move(epoch)};
}

}  // namespace tolk
