#include "ops/cpu/autograd.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"
namespace tolk::ops::cpu {
namespace {

// Enough rows for the GEMMs to run at full speed, and few enough to stay in the cache.
// The chunks are of even size, as a pair of R-Drop's rows must stay together.
int64_t rows_per_chunk(int64_t tokens, int64_t vocabulary) {
  constexpr int64_t kCachedLogits = 2 << 20;
  const int64_t most = 256 * std::max<int64_t>(1, kCachedLogits / 256 / vocabulary);
  const int64_t chunks = std::max<int64_t>(1, (tokens + (most / 2)) / most);
  return 2 * ((tokens + (2 * chunks) - 1) / (2 * chunks));
}

// The logits of all tokens never exist at once. Each chunk is turned into its own gradient in
// place and multiplied back straight away, so the backward pass has only a scale left to apply.
struct OutputLoss : torch::autograd::Function<OutputLoss> {
  static variable_list forward(AutogradContext* context, const Tensor& states, const Tensor& weight,
                               const Tensor& labels, const LossOptions& options,
                               at::ScalarType precision, bool with_gradients, bool trains_weight) {
    const int64_t tokens = states.size(0);
    const int64_t chunk = rows_per_chunk(tokens, weight.size(0));
    const Tensor buffer = at::empty({chunk, weight.size(0)}, states.options());
    const Tensor d_buffer = precision == at::kFloat ? buffer : at::empty_like(buffer, precision);
    const Tensor losses = at::empty({2, tokens}, states.options());
    const Tensor d_states = with_gradients ? at::empty_like(states) : Tensor();
    const Tensor d_weight = trains_weight ? at::empty_like(weight) : Tensor();

    for (int64_t first = 0; first < tokens; first += chunk) {
      const int64_t rows = std::min(chunk, tokens - first);
      const Tensor part = as_type(states.narrow(0, first, rows), precision);
      const Tensor logits = buffer.narrow(0, 0, rows);
      threaded::gemm({.a = {any_matrix_of(part)},
                      .b = {.stored = matrix_of(weight), .transposed = true},
                      .c = matrix_of(logits)});
      const Tensor d_logits = d_buffer.narrow(0, 0, rows);
      const kernels::SmoothedLoss pass{.logits = matrix_of(logits),
                                       .gradient = any_matrix_of(d_logits),
                                       .labels = labels.const_data_ptr<int64_t>() + first,
                                       .smoothing = static_cast<float>(options.smoothing),
                                       .r_drop = static_cast<float>(options.r_drop),
                                       .objectives = data(losses) + first,
                                       .cross_entropies = data(losses) + tokens + first};
      threaded::smoothed_loss(pass);
      if (with_gradients) {
        threaded::gemm({.a = {any_matrix_of(d_logits)},
                        .b = {matrix_of(weight)},
                        .c = matrix_of(d_states).slice_rows({first, first + rows})});
      }
      if (trains_weight) {
        threaded::gemm({.a = {.stored = any_matrix_of(d_logits), .transposed = true},
                        .b = {any_matrix_of(part)},
                        .c = matrix_of(d_weight),
                        .accumulate = first > 0});
      }
    }
    context->save_for_backward({d_states, d_weight, weight});
    const Tensor cross_entropy = losses[1].sum();
    context->mark_non_differentiable({cross_entropy});
    return {losses[0].sum(), cross_entropy};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    variable_list of_inputs(7);
    of_inputs[0] = saved[0] * gradients[0];
    if (!saved[1].defined()) return of_inputs;
    if (has_room_for_gradient(saved[2])) {
      saved[2].grad().add_(saved[1], gradients[0].item());
    } else {
      of_inputs[1] = saved[1] * gradients[0];
    }
    return of_inputs;
  }
};

// [pass 1; pass 2] -> the two passes of each token side by side, and so in one chunk.
Tensor pair_up(const Tensor& rows) {
  return rows.unflatten(0, {2, -1}).transpose(0, 1).flatten(0, 1);
}

}  // namespace

Loss CpuBackend::output_loss(const Tensor& states, const Tensor& weight, const Tensor& labels,
                             const LossOptions& options) const {
  TORCH_CHECK(states.size(0) == labels.size(0) && states.size(1) == weight.size(1));
  TORCH_CHECK(options.r_drop == 0 || states.size(0) % 2 == 0);
  const auto arrange = [&](const Tensor& rows) {
    return (options.r_drop > 0 ? pair_up(rows) : rows).contiguous();
  };
  const bool with_gradients =
      at::GradMode::is_enabled() && (states.requires_grad() || weight.requires_grad());
  const variable_list outputs = OutputLoss::apply(
      arrange(states), weight.contiguous(), arrange(labels), options, this->options().precision,
      with_gradients, with_gradients && weight.requires_grad());
  return {.objective = outputs[0], .cross_entropy = outputs[1]};
}

}  // namespace tolk::ops::cpu
