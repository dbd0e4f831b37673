#pragma once

#include <deque>
#include <future>

#include "corpus/batches.h"
#include "corpus/copy_augmentation.h"
#include "corpus/training_data.h"

namespace tolk {

struct DataPosition {
  int epoch = 0;
  int batch = 0;
};

// The batches of a run, epoch after epoch. They depend on the seed and the position alone.
class BatchStream {
 public:
  // If it looks ahead, another thread shuffles the next epoch, for which a GPU would have to wait.
  BatchStream(const TrainingData& data, Config config, int threads, bool looks_ahead = false)
      : data_(data), config_(std::move(config)), threads_(threads), looks_ahead_(looks_ahead) {}

  // Valid until the next call.
  std::vector<Example> next(DataPosition& position, int step);

 private:
  struct Shuffled {
    int number;
    EncodedCorpus corpus;  // with subword sampling, this epoch's segmentation
    Epoch epoch;
  };

  Shuffled shuffle(int number) const;
  void begin_epoch(int number);
  void augment(std::span<Example> batch, Random random);

  const TrainingData& data_;
  const Config config_;
  int threads_;
  bool looks_ahead_;
  std::optional<Shuffled> present_;
  std::future<Shuffled> next_;
  std::deque<AugmentedPair> augmented_;  // of the last batch
};

}  // namespace tolk
