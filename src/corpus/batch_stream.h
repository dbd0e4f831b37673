#pragma once

#include <optional>

#include "corpus/batches.h"
#include "corpus/training_data.h"

namespace tolk {

struct DataPosition {
  int epoch = 0;
  int batch = 0;
};

// The batches of a run, epoch after epoch. They depend on the seed and the position alone.
class BatchStream {
 public:
  BatchStream(const TrainingData& data, const Config& config, int threads)
      : data_(data), config_(config), threads_(threads), corpus_(data.train) {}

  // Valid until the next call.
  std::vector<Example> next(DataPosition& position, int step);

 private:
  void begin_epoch(int number);

  const TrainingData& data_;
  const Config& config_;
  int threads_;
  EncodedCorpus corpus_;  // with subword sampling, this epoch's segmentation
  Epoch epoch_;
  int epoch_number_ = -1;
};

}  // namespace tolk
