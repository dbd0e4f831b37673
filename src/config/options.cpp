#include "config/options.h"

#include <algorithm>
#include <cmath>

namespace tolk {

std::vector<TrainingCorpusOptions> DataOptions::training_corpora() const {
  std::vector<TrainingCorpusOptions> all;
  if (train.is_given()) all.push_back(train);
  for (const auto& [name, corpus] : corpora) all.push_back(corpus);
  return all;
}

std::vector<Path> DataOptions::all_files() const {
  std::vector<Path> files = training_files();
  files.insert(files.end(), {valid.name(), valid.tgt, general.name(), general.tgt});
  for (const auto& corpus : training_corpora())
    files.insert(files.end(), {corpus.valid_src, corpus.valid_tgt});
  std::erase(files, Path());
  return files;
}

std::vector<Path> DataOptions::training_files() const {
  std::vector<Path> files;
  for (const CorpusOptions& corpus : training_corpora()) {
    files.push_back(corpus.name());
    if (corpus.file.empty()) files.push_back(corpus.tgt);
  }
  return files;
}

double Config::peak_learning_rate() const {
  const double warmup = std::max(training.warmup_steps, 1);
  return training.learning_rate > 0 ? training.learning_rate
                                    : 1 / std::sqrt(model.d_model * warmup);
}

}  // namespace tolk
