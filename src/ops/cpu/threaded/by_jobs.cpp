// Kernels that take a sentence or a matrix at a time, whose costs differ.
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/threaded/threads.h"
#include "ops/kernels/muon.h"

namespace tolk::threaded {
namespace {

// Some heads of one sentence.
struct AttentionJob {
  kernels::Range queries;
  kernels::Range keys;
  kernels::Range heads;
  int64_t first_weight;

  kernels::AttentionRows part_of(const kernels::AttentionRows& all, int64_t all_heads) const {
    const auto part = [&](const Matrix& matrix, kernels::Range rows) {
      const int64_t width = matrix.columns / all_heads;
      return matrix.slice_rows(rows).slice_columns({heads.begin * width, heads.end * width});
    };
    return {part(all.queries, queries), part(all.keys, keys), part(all.values, keys),
            part(all.output, queries)};
  }
};

// A long sequence may be all that there is, so its heads are jobs of their own.
void for_attention_jobs(const AttentionLayout& layout, const auto& work) {
  const std::vector<int64_t> offsets = layout.weight_offsets();
  std::vector<AttentionJob> jobs;
  for (size_t i = 0; i + 1 < offsets.size(); ++i) {
    const int64_t at_once = offsets[i + 1] > offsets[i] ? layout.heads : 1;
    for (int64_t head = 0; head < layout.heads; head += at_once) {
      jobs.push_back({{layout.query_offsets[i], layout.query_offsets[i + 1]},
                      {layout.key_offsets[i], layout.key_offsets[i + 1]},
                      {head, head + at_once},
                      offsets[i]});
    }
  }
  for_jobs(std::ssize(jobs),
           [&](int64_t i) { work(jobs[i], jobs[i].heads.end - jobs[i].heads.begin); });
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
    offsets.push_back(offsets.back() + (heads * kernels::saved_weights(queries, keys)));
  }
  return offsets;
}

void attention(const kernels::AttentionRows& rows, const AttentionLayout& layout, float* weights) {
  for_attention_jobs(layout, [&](const AttentionJob& job, int64_t heads) {
    kernels::attention(job.part_of(rows, layout.heads), heads, layout.causal,
                       weights + job.first_weight);
  });
}

void attention_backward(const kernels::AttentionRows& rows, const kernels::AttentionRows& gradients,
                        const AttentionLayout& layout, float* weights) {
  for_attention_jobs(layout, [&](const AttentionJob& job, int64_t heads) {
    kernels::attention_backward(job.part_of(rows, layout.heads),
                                job.part_of(gradients, layout.heads), heads, layout.causal,
                                weights + job.first_weight);
  });
}

void delta_rule(const kernels::DeltaRows& rows, std::span<const int64_t> offsets) {
  for_jobs((std::ssize(offsets) - 1) * rows.strengths.columns,
           [&](int64_t job) { kernels::delta_rule(rows_of_job(rows, offsets, job)); });
}

void delta_rule_backward(const kernels::DeltaRows& rows, const kernels::DeltaRows& gradients,
                         std::span<const int64_t> offsets) {
  for_jobs((std::ssize(offsets) - 1) * rows.strengths.columns, [&](int64_t job) {
    kernels::delta_rule_backward(rows_of_job(rows, offsets, job),
                                 rows_of_job(gradients, offsets, job));
  });
}

void muon(std::span<const MuonArrays> matrices, const MuonStep& step) {
  for_jobs(std::ssize(matrices), [&](int64_t i) {
    kernels::muon(matrices[i].weight, matrices[i].gradient, matrices[i].momentum, step);
  });
}

}  // namespace tolk::threaded
