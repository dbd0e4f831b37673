#include <torch/csrc/autograd/custom_function.h>

#include "ops/cuda/cuda_backend.h"
#include "ops/cuda/self_check.h"

namespace tolk::ops::cuda {
namespace {

// With this many, the logits take less memory than the layers' activations at any batch size.
constexpr int64_t kChunks = 4;

// One softmax is the only pass over a chunk's logits, and becomes their gradient in place. The
// smoothing's share of the loss and of the gradients needs only the mean of the weight's rows.
struct ChunkedLoss : torch::autograd::Function<ChunkedLoss> {
  static Tensors forward(torch::autograd::AutogradContext* context, const Tensor& states,
                         const Tensor& weight, const Tensor& labels, double smoothing,
                         at::ScalarType precision) {
    const Tensor matrix = weight.to(precision);
    const Tensor mean_row = weight.mean(0);
    Tensor d_weight = (states.sum(0) * -smoothing / weight.size(0)).expand_as(weight).contiguous();
    Tensors d_states;
    Tensors label_logits;
    Tensors label_probabilities;
    const Tensors parts = states.to(precision).tensor_split(kChunks);
    const Tensors labels_of_parts = labels.unsqueeze(1).tensor_split(kChunks);
    for (int64_t i = 0; i < kChunks; ++i) {
      Tensor scores = parts[i].mm(matrix.t());
      label_logits.push_back(scores.gather(1, labels_of_parts[i]));
      scores = scores.softmax(1);
      label_probabilities.push_back(scores.gather(1, labels_of_parts[i]).type_as(weight));
      scores.scatter_(1, labels_of_parts[i],
                      (label_probabilities.back() - (1 - smoothing)).to(precision));
      d_states.push_back(scores.mm(matrix));
      d_weight += scores.t().mm(parts[i]);
    }
    context->save_for_backward(
        {at::cat(d_states).type_as(states) - (smoothing * mean_row), d_weight});

    // A probability too small for fp32 caps that token's loss at 87, but not its gradient.
    const Tensor cross_entropy =
        -at::cat(label_probabilities).clamp_min(std::numeric_limits<float>::min()).log().sum();
    const Tensor above_mean =
        at::cat(label_logits).sum(weight.scalar_type()) - states.sum(0).dot(mean_row);
    context->mark_non_differentiable({cross_entropy});
    return {cross_entropy + (smoothing * above_mean), cross_entropy};
  }

  static Tensors backward(torch::autograd::AutogradContext* context, const Tensors& gradients) {
    const Tensors saved = context->get_saved_variables();
    return {saved[0] * gradients[0], saved[1] * gradients[0], {}, {}, {}};
  }
};

bool chunked_loss_works(const Backend& backend) {
  const at::ScalarType precision = backend.options().precision;
  const auto results = [&](bool is_fused) {
    constexpr double kSmoothing = 0.1;
    const Tensor states = trial_input({37, 16}, 1, backend.tensor_options()).requires_grad_();
    const Tensor weight = trial_input({53, 16}, 2, backend.tensor_options()).requires_grad_();
    const Tensor labels = at::arange(37, at::device(backend.device()).dtype(at::kLong));
    return with_gradients(
        is_fused ? ChunkedLoss::apply(states, weight, labels, kSmoothing, precision)[0]
                 : backend.Backend::output_loss(states, weight, labels, {kSmoothing}).objective,
        {states, weight});
  };
  return passes({.name = c10::str("the chunked loss in ", precision),
                 .fused = [&] { return results(true); },
                 .plain = [&] { return results(false); },
                 .precision = precision});
}

}  // namespace

Loss CudaBackend::output_loss(const Tensor& states, const Tensor& weight, const Tensor& labels,
                              const LossOptions& options) const {
  if (options.r_drop > 0 || !chunked_loss_works(*this)) {
    return Backend::output_loss(states, weight, labels, options);
  }
  const Tensors sums =
      ChunkedLoss::apply(states, weight, labels, options.smoothing, this->options().precision);
  return {.objective = sums[0], .cross_entropy = sums[1]};
}

}  // namespace tolk::ops::cuda
