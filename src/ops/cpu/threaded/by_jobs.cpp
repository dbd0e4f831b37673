// Kernels that take a sentence or a matrix at a time, whose costs differ.
#include <array>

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
  kernels::Range weights;
  int64_t all_heads;
  int64_t sentence;

  int64_t head_count() const { return heads.end - heads.begin; }

  template <typename View>
  View part(const View& matrix, kernels::Range rows) const {
    const int64_t width = matrix.columns / all_heads;
    return matrix.slice_rows(rows).slice_columns({heads.begin * width, heads.end * width});
  }
  kernels::AttentionRows part_of(const kernels::AttentionRows& all) const {
    return {part(all.queries, queries), part(all.keys, keys), part(all.values, keys),
            part(all.output, queries), all.distance_bias.slice_rows(heads)};
  }
  kernels::AttentionMask part_of(kernels::AttentionMask mask) const {
    mask.local_heads -= heads.begin;
    mask.routing = part(mask.routing, queries);
    return mask;
  }
  // Queries, keys, values and weights.
  template <typename View>
  std::array<View, 4> part_of(const SavedAttention& all) const {
    return {part(std::get<View>(all.queries), queries), part(std::get<View>(all.keys), keys),
            part(std::get<View>(all.values), keys),
            std::get<View>(all.weights).slice_columns(weights)};
  }
};

// Room for one sentence's floats, so that it is rounded and widened while in the cache. Valid until
// this thread's next call.
std::array<Matrix, 4> room_like(const std::array<kernels::Bf16Matrix, 4>& parts) {
  thread_local std::array<std::vector<float>, 4> memory;
  std::array<Matrix, 4> room{};
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto [data, rows, columns, stride] = parts.at(i);
    if (std::ssize(memory.at(i)) < rows * columns) memory.at(i).resize(rows * columns);
    room.at(i) = {memory.at(i).data(), rows, columns, columns};
  }
  return room;
}

void convert_each(const auto& from, const auto& to) {
  for (size_t i = 0; i < from.size(); ++i)
    kernels::convert(from.at(i), to.at(i), {0, to.at(i).rows});
}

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
                      {offsets[i], offsets[i + 1]},
                      layout.heads,
                      static_cast<int64_t>(i)});
    }
  }
  for_jobs(std::ssize(jobs), [&](int64_t i) { work(jobs[i]); });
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

void attention(const kernels::AttentionRows& rows, const AttentionLayout& layout,
               const SavedAttention& saved) {
  for_attention_jobs(layout, [&](const AttentionJob& job) {
    const kernels::AttentionRows own = job.part_of(rows);
    if (std::holds_alternative<Matrix>(saved.weights)) {
      return kernels::attention(own, job.head_count(), job.part_of(layout.mask),
                                job.part_of<Matrix>(saved).back().data);
    }
    const auto rounded = job.part_of<kernels::Bf16Matrix>(saved);
    const Matrix weights = room_like(rounded).back();
    kernels::attention(own, job.head_count(), job.part_of(layout.mask), weights.data);
    convert_each(std::array{own.queries, own.keys, own.values, weights}, rounded);
  });
}

void attention_backward(const SavedAttention& saved, const Matrix& distance_bias,
                        const kernels::AttentionRows& gradients, const AttentionLayout& layout) {
  for_attention_jobs(layout, [&](const AttentionJob& job) {
    std::array<Matrix, 4> parts{};
    if (std::holds_alternative<Matrix>(saved.weights)) {
      parts = job.part_of<Matrix>(saved);
    } else {
      const auto rounded = job.part_of<kernels::Bf16Matrix>(saved);
      parts = room_like(rounded);
      convert_each(rounded, parts);
    }
    const auto& [queries, keys, values, weights] = parts;
    kernels::AttentionRows own = job.part_of(gradients);
    own.distance_bias.data += job.sentence * layout.heads * own.distance_bias.columns;
    kernels::attention_backward(
        {queries, keys, values, own.output, distance_bias.slice_rows(job.heads)}, own,
        job.head_count(), job.part_of(layout.mask), weights.data);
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
