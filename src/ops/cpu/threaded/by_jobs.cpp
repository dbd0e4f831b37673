// Kernels that take a sentence or a matrix at a time, whose costs differ.
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/threaded/threads.h"
#include "ops/kernels/muon.h"

namespace tolk::threaded {
namespace {

kernels::AttentionRows rows_of_sentence(const kernels::AttentionRows& all,
                                        const AttentionLayout& layout, int64_t sentence) {
  const kernels::Range queries{layout.query_offsets[sentence], layout.query_offsets[sentence + 1]};
  const kernels::Range keys{layout.key_offsets[sentence], layout.key_offsets[sentence + 1]};
  return {all.queries.slice_rows(queries), all.keys.slice_rows(keys), all.values.slice_rows(keys),
          all.output.slice_rows(queries)};
}

// Calls work(sentence, offset of its weights).
void for_sentences(const AttentionLayout& layout, const auto& work) {
  const std::vector<int64_t> offsets = layout.weight_offsets();
  for_jobs(std::ssize(offsets) - 1, 4,
           [&](int64_t sentence) { work(sentence, offsets[sentence]); });
}

// A job is one head of one sentence.
kernels::DeltaRows rows_of_job(const kernels::DeltaRows& all, std::span<const int64_t> offsets,
                               int64_t job) {
  const int64_t heads = all.strengths.columns;
  const auto part = [&](const Matrix& matrix) {
    const int64_t width = matrix.columns / heads;
    return matrix.slice_rows({offsets[job / heads], offsets[(job / heads) + 1]})
        .slice_columns({job % heads * width, (job % heads + 1) * width});
  };
  return {part(all.queries), part(all.keys),      part(all.values),
          part(all.decays),  part(all.strengths), part(all.output)};
}

}  // namespace

std::vector<int64_t> AttentionLayout::weight_offsets() const {
  std::vector<int64_t> offsets{0};
  for (size_t end = 1; end < query_offsets.size(); ++end) {
    const int64_t queries = query_offsets[end] - query_offsets[end - 1];
    const int64_t keys = key_offsets[end] - key_offsets[end - 1];
    offsets.push_back(offsets.back() + (heads * queries * kernels::padded_length(keys)));
  }
  return offsets;
}

void attention(const kernels::AttentionRows& rows, const AttentionLayout& layout, float* weights) {
  for_sentences(layout, [&](int64_t i, int64_t offset) {
    kernels::attention(rows_of_sentence(rows, layout, i), layout.heads, layout.causal,
                       weights + offset);
  });
}

void attention_backward(const kernels::AttentionRows& rows, const kernels::AttentionRows& gradients,
                        const AttentionLayout& layout, float* weights) {
  for_sentences(layout, [&](int64_t i, int64_t offset) {
    kernels::attention_backward(rows_of_sentence(rows, layout, i),
                                rows_of_sentence(gradients, layout, i), layout.heads,
                                weights + offset);
  });
}

void delta_rule(const kernels::DeltaRows& rows, std::span<const int64_t> offsets) {
  for_jobs((std::ssize(offsets) - 1) * rows.strengths.columns, 1,
           [&](int64_t job) { kernels::delta_rule(rows_of_job(rows, offsets, job)); });
}

void delta_rule_backward(const kernels::DeltaRows& rows, const kernels::DeltaRows& gradients,
                         std::span<const int64_t> offsets) {
  for_jobs((std::ssize(offsets) - 1) * rows.strengths.columns, 1, [&](int64_t job) {
    kernels::delta_rule_backward(rows_of_job(rows, offsets, job),
                                 rows_of_job(gradients, offsets, job));
  });
}

void muon(std::span<const MuonArrays> matrices, const MuonStep& step) {
  for_jobs(std::ssize(matrices), 1, [&](int64_t i) {
    kernels::muon(matrices[i].weight, matrices[i].gradient, matrices[i].momentum, step);
  });
}

}  // namespace tolk::threaded
