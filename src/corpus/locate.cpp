#include "corpus/locate.h"

#include "base/error.h"
#include "corpus/datasets.h"
#include "corpus/directions.h"

namespace tolk {
namespace {

void check_files(const CorpusOptions& corpus, const std::string& key) {
  const bool has_two_files = !corpus.src.empty() && !corpus.tgt.empty();
  const bool has_no_side = corpus.src.empty() && corpus.tgt.empty();
  if (corpus.file.empty() ? !has_two_files : !has_no_side) {
    refuse("{0} needs either both {0}.src and {0}.tgt, or {0}.file alone{1}", key,
           key == "data.train" ? "; that is, --src and --tgt, or --corpus" : "");
  }
}

void check_training_files(const TrainingCorpusOptions& corpus, const std::string& key) {
  if (corpus.valid_src.empty() != corpus.valid_tgt.empty())
    refuse("{0} needs both {0}.valid_src and {0}.valid_tgt, or neither", key);
  if (corpus.translate_with.empty()) return check_files(corpus, key);
  if (!corpus.file.empty() || !corpus.is_given())
    refuse("{0}.translate_with needs a file of one language, as {0}.src or {0}.tgt", key);
}

}  // namespace

DataOptions locate_data(DataOptions data) {
  if (!data.dataset.empty()) fill_from_dataset(data);
  if (data.train.is_given()) check_training_files(data.train, "data.train");
  for (const auto& [name, corpus] : data.corpora)
    check_training_files(corpus, "data.corpora." + name);
  if (data.valid.is_given()) check_files(data.valid, "data.valid");
  if (data.general.is_given()) check_files(data.general, "data.general");
  if (data.training_corpora().empty()) {
    refuse("no training corpus; give --src and --tgt, or --corpus, or set data.train");
  }
  settle_languages(data);
  return data;
}

}  // namespace tolk
