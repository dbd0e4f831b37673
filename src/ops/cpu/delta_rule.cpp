#include "ops/kernels/delta_rule.h"

#include "ops/cpu/operations.h"
#include "ops/cpu/support.h"

namespace tolk::ops::cpu {
namespace {

// `all` has the tensors in the order of DeltaRows. A job is one head of one sentence.
kernels::DeltaRows rows_of_job(const variable_list& all, const std::vector<int64_t>& offsets,
                               int64_t job) {
  const int64_t heads = all[4].size(1);
  const auto part = [&](int i) {
    const int64_t width = all[i].size(1) / heads;
    return matrix_of(all[i])
        .slice_rows({offsets[job / heads], offsets[(job / heads) + 1]})
        .slice_columns({job % heads * width, (job % heads + 1) * width});
  };
  return {part(0), part(1), part(2), part(3), part(4), part(5)};
}

struct DeltaRule : torch::autograd::Function<DeltaRule> {
  static Tensor forward(AutogradContext* context, const Tensor& queries, const Tensor& keys,
                        const Tensor& values, const Tensor& log_decays, const Tensor& strengths,
                        const std::vector<int64_t>& offsets) {
    variable_list all{queries, keys, values, log_decays.exp(), strengths};
    context->save_for_backward(all);
    context->saved_data["offsets"] = offsets;
    all.push_back(empty(values.sizes()));
    parallel_jobs((std::ssize(offsets) - 1) * strengths.size(1), 1,
                  [&](int64_t job) { kernels::delta_rule(rows_of_job(all, offsets, job)); });
    return all.back();
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    variable_list all = context->get_saved_variables();
    const std::vector<int64_t> offsets = context->saved_data["offsets"].toIntVector();
    variable_list d_all;
    for (const Tensor& input : all) d_all.push_back(empty(input.sizes()));
    d_all.push_back(with_dense_rows(gradients[0]));
    all.push_back(d_all.back());
    parallel_jobs((std::ssize(offsets) - 1) * all[4].size(1), 1, [&](int64_t job) {
      kernels::delta_rule_backward(rows_of_job(all, offsets, job),
                                   rows_of_job(d_all, offsets, job));
    });
    d_all.back().reset();
    return d_all;
  }
};

}  // namespace

Tensor delta_rule(const DeltaInputs& inputs, const Sequences& sequences) {
  return DeltaRule::apply(with_dense_rows(inputs.queries), with_dense_rows(inputs.keys),
                          with_dense_rows(inputs.values), inputs.log_decays.contiguous(),
                          with_dense_rows(inputs.strengths), sequences.offsets());
}

}  // namespace tolk::ops::cpu
