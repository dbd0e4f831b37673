#pragma once

#include <optional>

#include "corpus/batches.h"

namespace tolk {

struct TrainingText {
  ParallelText train;
  ParallelText valid;  // may be empty
  Drops drops;
  std::string fingerprint;  // changes when the text does, and says which part
};

struct TrainingData {
  Tokenizer tokenizer;
  EncodedCorpus train;
  ParallelText valid;
  std::string fingerprint;
};

// These refuse, with the counts, if no pair is left.
TrainingText read_text(const Config& config);
TrainingData encode_text(TrainingText text, Tokenizer tokenizer, const Config& config);

Tokenizer learn_tokenizer(const TrainingText& text, const Config& config);

struct DataPosition {
  int epoch = 0;
  int batch = 0;
};

// The batches of a run, epoch after epoch. They depend on the seed and the position alone.
class BatchStream {
 public:
  BatchStream(const TrainingData& data, const Config& config) : data_(data), config_(config) {}

  // Valid until the next call.
  std::vector<Example> next(DataPosition& position);

 private:
  const EncodedCorpus& corpus() const { return resampled_ ? *resampled_ : data_.train; }

  const TrainingData& data_;
  const Config& config_;
  std::optional<EncodedCorpus> resampled_;
  std::optional<Epoch> epoch_;
};

}  // namespace tolk
