#include "ops/cpu/autograd.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::ops::cpu {
namespace {

// `all` has the tensors in the order of DeltaRows.
kernels::DeltaRows delta_rows(const variable_list& all) {
  return {matrix_of(all[0]), matrix_of(all[1]), matrix_of(all[2]),
          matrix_of(all[3]), matrix_of(all[4]), matrix_of(all[5])};
}

struct DeltaRule : torch::autograd::Function<DeltaRule> {
  static Tensor forward(AutogradContext* context, const Tensor& queries, const Tensor& keys,
                        const Tensor& values, const Tensor& log_decays, const Tensor& strengths,
                        const std::vector<int64_t>& offsets) {
    variable_list all{queries, keys, values, log_decays.exp(), strengths};
    context->save_for_backward(all);
    context->saved_data["offsets"] = offsets;
    all.push_back(empty(values.sizes()));
    threaded::delta_rule(delta_rows(all), offsets);
    return all.back();
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    variable_list all = context->get_saved_variables();
    const std::vector<int64_t> offsets = context->saved_data["offsets"].toIntVector();
    variable_list d_all;
    for (const Tensor& input : all) d_all.push_back(empty(input.sizes()));
    d_all.push_back(*with_dense_rows(gradients[0]));
    all.push_back(d_all.back());
    threaded::delta_rule_backward(delta_rows(all), delta_rows(d_all), offsets);
    d_all.back().reset();
    return d_all;
  }
};

}  // namespace

Tensor CpuBackend::delta_rule(const DeltaInputs& inputs, const Sequences& sequences) const {
  const auto& [queries, keys, values, log_decays, strengths] = inputs;
  TORCH_CHECK(queries.size(0) == sequences.tokens() && queries.sizes() == keys.sizes() &&
              keys.sizes() == log_decays.sizes() && values.size(0) == keys.size(0) &&
              strengths.size(0) == keys.size(0));
  return DeltaRule::apply(*with_dense_rows(queries), *with_dense_rows(keys),
                          *with_dense_rows(values), log_decays.contiguous(),
                          *with_dense_rows(strengths), sequences.offsets());
}

}  // namespace tolk::ops::cpu
