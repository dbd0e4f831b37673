#pragma once

#include "corpus/encoded_corpus.h"
#include "support/files.h"

namespace tolk::test {

// pair_at(index) gives a source and a target.
EncodedCorpus corpus_of(int size, const auto& pair_at) {
  const Scratch scratch;
  return EncodedCorpus(map_temporary(scratch.path(), [&](BufferedWriter& file) {
    CorpusWriter writer(file);
    for (int i = 0; i < size; ++i) {
      const auto [source, target] = pair_at(i);
      writer.add({source, target}, 0);
    }
    writer.finish();
  }));
}

}  // namespace tolk::test
