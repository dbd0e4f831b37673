#include "model/embedding.h"

#include <cmath>

namespace tolk {

Tensor sinusoids(int64_t positions, int64_t width) {
  const Tensor frequencies = at::pow(10000.0, at::arange(0, width, 2, at::kDouble) / -width);
  const Tensor angles = at::outer(at::arange(positions, at::kDouble), frequencies);
  return at::stack({angles.sin(), angles.cos()}, 2).flatten(1).slice(1, 0, width).to(at::kFloat);
}

Tensor rope_table(int64_t positions, int64_t width) {
  const auto sine_cosine = sinusoids(positions, width).unflatten(1, {-1, 2}).unbind(2);
  return at::cat({sine_cosine[1], sine_cosine[0]}, 1);
}

Embedding::Embedding(const Scope& scope, const ModelOptions& options, ops::SharedWeights table)
    : table_(std::move(table)), scale_(std::sqrt(options.d_model)) {
  const int64_t longest = options.max_positions;
  if (options.positions == Positions::sinusoidal) {
    positions_ = scope.constant([&] { return sinusoids(longest, options.d_model); });
  } else if (options.positions == Positions::learned) {
    positions_ = scope.add("positions", {longest, options.d_model}, Role::table);
  } else if (options.positions == Positions::rotary) {
    rope_table_ = scope.constant([&] { return rope_table(longest, options.key_width()); });
  }
}

Tensor Embedding::operator()(const Tensor& tokens, const Context& context) const {
  Tensor x = table_->rows(tokens) * scale_;
  if (context.word_dropout.rate > 0) x = x * context.word_dropout.keeps_rows(x);
  if (positions_.defined()) x = x + at::embedding(positions_, context.positions);
  return context.backend.dropout(x, context.dropout);
}

Tensor Embedding::rope_angles(const Tensor& positions) const {
  return rope_table_.defined() ? at::embedding(rope_table_, positions) : Tensor();
}

}  // namespace tolk
