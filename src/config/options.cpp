#include "config/options.h"

namespace tolk {

std::vector<TrainingCorpusOptions> DataOptions::training_corpora() const {
  std::vector<TrainingCorpusOptions> all;
  if (train.is_given()) all.push_back(train);
  for (const auto& [name, corpus] : corpora) all.push_back(corpus);
  return all;
}

std::vector<Path> DataOptions::training_files() const {
  std::vector<Path> files;
  for (const CorpusOptions& corpus : training_corpora()) {
    files.push_back(corpus.name());
    if (corpus.file.empty()) files.push_back(corpus.tgt);
  }
  return files;
}

}  // namespace tolk
