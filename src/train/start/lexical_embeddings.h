#pragma once

#include "corpus/training_data.h"
#include "ops/tensor.h"

namespace tolk {

// Each is [its vocabulary, width], in rows of length 1. With a joint vocabulary they are the same.
struct LexicalEmbeddings {
  Tensor source;
  Tensor target;
};

// A subword lies near its translations, and near those that have the same neighbours. The random
// part comes from LibTorch's generator.
LexicalEmbeddings lexical_embeddings(const EncodedCorpus& corpus, const Vocabularies& vocabularies,
                                     bool is_joint, int64_t width);

// For each subword of a joint vocabulary, a weighted sum of its translations' rows in `embeddings`,
// [vocabulary, width]. It is zero for one that has none.
Tensor sum_of_translations(const EncodedCorpus& corpus, const Tensor& embeddings);

// [rows, columns], at random, with orthonormal rows or columns, whichever are fewer.
Tensor random_orthogonal(int64_t rows, int64_t columns);

}  // namespace tolk
