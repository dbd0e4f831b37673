#include "corpus/readers/reading.h"

#include "corpus/directions.h"

namespace tolk {

Reading Reading::of(const DataOptions& data, const CorpusOptions& corpus, std::string section) {
  return {languages_of(corpus, data), data.encoding, data.reader_version == 1, std::move(section)};
}

Reading Reading::of(const DataOptions& data, int index) {
  const CorpusOptions corpus = data.training_corpora()[index];
  if (data.corpora.empty()) return of(data, corpus, "");
  if (data.train.is_given() && index-- == 0) return of(data, corpus, "data.train");
  return of(data, corpus, "data.corpora." + std::next(data.corpora.begin(), index)->first);
}

}  // namespace tolk
