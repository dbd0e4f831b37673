#include "train/start/lexical_embeddings.h"

#include <ATen/Parallel.h>

#include <unordered_map>

#include "corpus/ibm_model1.h"

namespace tolk {
namespace {

constexpr float kDiagonalTension = 3;
constexpr float kLeastAlignments = 0.02F;
// Against a subword's own random vector, and then against those two together.
constexpr double kContextWeight = 1.5;
constexpr double kTranslationWeight = 2;

// A sparse square matrix over the subwords of both sides.
class TokenMatrix {
 public:
  struct Entries {
    std::vector<int64_t> rows;
    std::vector<int64_t> columns;
    std::vector<float> values;

    void add(int64_t row, int64_t column, float value) {
      rows.push_back(row);
      columns.push_back(column);
      values.push_back(value);
    }
  };

  // Entries in the same place are summed.
  TokenMatrix(const Entries& entries, int64_t size)
      : TokenMatrix(at::sparse_coo_tensor(
            at::stack({at::tensor(entries.rows), at::tensor(entries.columns)}),
            at::tensor(entries.values), {size, size})) {}
  explicit TokenMatrix(const Tensor& sparse) : sparse_(sparse.coalesce()) {}

  const Tensor& sparse() const { return sparse_; }
  TokenMatrix transposed() const { return TokenMatrix(sparse_.t()); }
  // As sums of its rows, which is many times as fast as a product with a sparse tensor.
  Tensor operator*(const Tensor& dense) const {
    const Tensor starts = at::searchsorted(sparse_.indices()[0], at::arange(sparse_.size(0)));
    return std::get<0>(at::embedding_bag(dense.contiguous(), sparse_.indices()[1], starts,
                                         /*scale_grad_by_freq=*/false, /*mode=*/0,
                                         /*sparse=*/false, values()));
  }

  // Each of these has a value for each entry.
  Tensor values() const { return sparse_.values(); }
  Tensor row_sums(const Tensor& values) const { return sums(values, 0); }
  Tensor margins() const { return sums(values(), 0) * sums(values(), 1); }

  // With these values, and rows of length 1.
  TokenMatrix unit_rows(const Tensor& values) const {
    return TokenMatrix(at::sparse_coo_tensor(
        sparse_.indices(), values / (row_sums(values.square()).sqrt() + 1e-6), sparse_.sizes()));
  }

 private:
  Tensor sums(const Tensor& values, int axis) const {
    const Tensor index = sparse_.indices()[axis];
    return at::zeros({sparse_.size(0)}).index_add_(0, index, values).index_select(0, index);
  }

  Tensor sparse_;
};

// Where each side's subwords are in a TokenMatrix.
struct Side {
  int size;
  int first;
};

Tensor unit(const Tensor& rows) { return rows / (rows.norm(2, {1}, true) + 1e-6); }

TokenMatrix::Entries alignment_counts(const std::vector<Example>& pairs, Side from, Side to) {
  const IbmModel1 model(pairs, from.size, to.size, kDiagonalTension);
  TokenMatrix::Entries entries;
  for (Token token = 0; token < from.size; ++token) {
    for (const auto& [other, probability] : model.translations_of(token)) {
      const float count = probability * model.alignments_of(token);
      if (count >= kLeastAlignments) entries.add(from.first + token, to.first + other, count);
    }
  }
  return entries;
}

// How strongly two subwords translate each other, where both directions agree.
TokenMatrix translation_matrix(const std::vector<Example>& pairs, Side source, Side target,
                               int64_t size) {
  std::vector<Example> swapped = pairs;
  for (Example& pair : swapped) std::swap(pair.source, pair.target);
  std::array<TokenMatrix::Entries, 2> counts;
  at::parallel_for(0, 2, 1, [&](int64_t begin, int64_t end) {
    if (begin == 0) counts[0] = alignment_counts(pairs, source, target);
    if (end == 2) counts[1] = alignment_counts(swapped, target, source);
  });
  const Tensor agreed =
      (TokenMatrix(counts[0], size).sparse() * TokenMatrix(counts[1], size).transposed().sparse())
          .sqrt();
  const TokenMatrix both(agreed + agreed.t());
  return both.unit_rows(both.values() / (both.margins() + 1).sqrt());
}

// How often each subword follows each other, with EOS for both ends of a sentence.
TokenMatrix bigram_counts(const std::vector<Example>& pairs, Side source, Side target, Token eos,
                          int64_t size) {
  std::unordered_map<int64_t, float> counts;
  const auto count = [&](std::span<const Token> tokens, Side side) {
    Token before = eos;
    for (const Token token : tokens)
      ++counts[((side.first + std::exchange(before, token)) * size) + side.first + token];
    ++counts[((side.first + before) * size) + side.first + eos];
  };
  for (const Example& pair : pairs) {
    count(pair.source, source);
    count(pair.target, target);
  }
  TokenMatrix::Entries entries;
  for (const auto& [place, times] : counts) entries.add(place / size, place % size, times);
  return {entries, size};
}

// Pointwise mutual information, smoothed so that it stays positive.
TokenMatrix association(const TokenMatrix& counts) {
  return counts.unit_rows(
      (counts.values() * counts.values().sum() / (counts.margins() + 1)).log1p());
}

// [size, width]: U √S of the truncated SVD of M, whose row for a subword has its neighbours on both
// sides, and those of its translations. M is centred, and so dense, and is never formed.
Tensor context_vectors(const TokenMatrix& bigrams, const TokenMatrix& translations, int64_t width) {
  constexpr int kPowerIterations = 3;
  const TokenMatrix after = association(bigrams);
  const TokenMatrix before = association(bigrams.transposed());
  const auto times_gram = [&, after_t = after.transposed(), before_t = before.transposed(),
                           translations_t = translations.transposed()](Tensor x) {  // M Mᵀ x
    x = x - x.mean(0);
    x = x + translations_t * x;
    x = after * (after_t * x) + before * (before_t * x);
    x = x + translations * x;
    return x - x.mean(0);
  };
  const int64_t size = bigrams.sparse().size(0);
  const int64_t rank = std::min(size, width);
  Tensor basis = at::randn({size, rank});
  for (int i = 0; i < kPowerIterations; ++i) basis = std::get<0>(at::linalg_qr(times_gram(basis)));
  const auto [squares, axes] = at::linalg_eigh(basis.t().mm(times_gram(basis)));
  // Turned back by axesᵀ, so that their signs, which rounding decides, do not matter.
  const Tensor root = (axes * squares.clamp_min(0).pow(0.25)).mm(axes.t());
  return basis.mm(root.mm(random_orthogonal(rank, width)));
}

}  // namespace

Tensor random_orthogonal(int64_t rows, int64_t columns) {
  if (rows < columns) return random_orthogonal(columns, rows).t();
  return std::get<0>(at::linalg_qr(at::randn({rows, columns})));
}

Tensor sum_of_translations(const EncodedCorpus& corpus, const Tensor& embeddings) {
  const Side both{static_cast<int>(embeddings.size(0)), 0};
  return translation_matrix(even_sample(corpus), both, both, both.size) * embeddings;
}

LexicalEmbeddings lexical_embeddings(const EncodedCorpus& corpus, const Vocabularies& vocabularies,
                                     bool is_joint, int64_t width) {
  const Side source{vocabularies.source_size, 0};
  const Side target{vocabularies.target_size, is_joint ? 0 : source.size};
  const int64_t size = target.first + target.size;
  const std::vector<Example> pairs = even_sample(corpus);
  const TokenMatrix translations = translation_matrix(pairs, source, target, size);
  const Tensor context = context_vectors(
      bigram_counts(pairs, source, target, vocabularies.special.eos, size), translations, width);
  const Tensor own = unit(unit(at::randn({size, width})) + kContextWeight * unit(context));
  const Tensor all = unit(own + kTranslationWeight * unit(translations * own));
  return {all.narrow(0, source.first, source.size), all.narrow(0, target.first, target.size)};
}

}  // namespace tolk
