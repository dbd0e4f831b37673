#include "train/training_data.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/sha256.h"

namespace tolk {
namespace {

[[noreturn]] void refuse_empty(const Config& config, const Drops& drops) {
  refuse("{} and {}: no pair is left to train on. Dropped: {}", config.data.train.src,
         config.data.train.tgt, drops.describe());
}

std::string fingerprint_of(const TrainingText& text) {
  const auto digest = [](const ParallelText& pairs, std::string TextPair::* side) {
    std::string lines;
    for (const TextPair& pair : pairs) lines.append(pair.*side).push_back('\n');
    return sha256(lines).substr(0, 8);
  };
  return fmt::format("{} pairs (source {}, target {}, validation {}{})", text.train.size(),
                     digest(text.train, &TextPair::source), digest(text.train, &TextPair::target),
                     digest(text.valid, &TextPair::source), digest(text.valid, &TextPair::target));
}

}  // namespace

TrainingText read_text(const Config& config) {
  const DataOptions& data = config.data;
  TrainingText text;
  text.train = read_training_text(data, text.drops);
  if (data.valid.src.empty()) {
    text.valid = hold_out(text.train, data.hold_out, config.training.seed, text.drops);
  } else {
    text.valid = read_evaluation_text(data.valid, data.encoding);
    if (text.valid.empty()) refuse("{}: the validation set is empty", data.valid.src);
    if (const int64_t overlap = count_overlap(text.train, text.valid); overlap > 0) {
      log::warn("{} of the {} validation sentences are also in the training data", overlap,
                text.valid.size());
    }
  }
  if (text.train.empty()) refuse_empty(config, text.drops);
  text.fingerprint = fingerprint_of(text);
  return text;
}

Tokenizer learn_tokenizer(const TrainingText& text, const Config& config) {
  log::info("Learning {} subwords, and encoding {} pairs", config.tokenizer.vocab_size,
            text.train.size());
  std::vector<std::string> lines;
  for (TextPair& pair :
       sample_pairs(text.train, config.tokenizer.sample_pairs, config.training.seed)) {
    lines.push_back(std::move(pair.source));
    lines.push_back(std::move(pair.target));
  }
  return Tokenizer::learn(lines, config.tokenizer);
}

TrainingData encode_text(TrainingText text, Tokenizer tokenizer, const Config& config) {
  const LengthLimits limits{std::min(config.data.max_tokens, config.model.max_positions - 1),
                            config.data.max_ratio};
  EncodedCorpus corpus = encode_corpus(text.train, tokenizer, limits, text.drops);
  if (corpus.size() == 0) refuse_empty(config, text.drops);
  log::info("{} training pairs with {} target tokens. Dropped: {}", corpus.size(),
            corpus.target_tokens(), text.drops.describe());
  return {std::move(tokenizer), std::move(corpus), std::move(text.valid),
          std::move(text.fingerprint)};
}

std::vector<Example> BatchStream::next(DataPosition& position) {
  if (!epoch_ || position.batch == 0) {
    // Negative streams, since the steps use the positive ones for dropout.
    Random random = Random(config_.training.seed).fork(-1 - position.epoch);
    if (config_.tokenizer.sampling > 0) {
      resampled_ = resample_corpus(data_.train, data_.tokenizer, config_.tokenizer.sampling,
                                   config_.model.max_positions - 1, random.next());
    }
    epoch_.emplace(corpus(), config_.training, random);
  }
  std::vector<Example> batch = epoch_->batch(corpus(), position.batch);
  if (++position.batch == std::ssize(*epoch_)) position = {.epoch = position.epoch + 1, .batch = 0};
  return batch;
}

}  // namespace tolk
