#pragma once

#include "config/options.h"
#include "model/context.h"
#include "model/scope.h"

// Sections 3.4 and 3.5 of the paper.
namespace tolk {

// [positions, width]: sin(pos / 10000^(2i / width)) in column 2i, and the cosine in column 2i + 1.
Tensor sinusoids(int64_t positions, int64_t width);

// The same angles, as Backend::rope takes them.
Tensor rope_table(int64_t positions, int64_t width);

class Embedding {
 public:
  // `table` is [vocabulary, d_model], and may serve other layers too.
  Embedding(const Scope& scope, const ModelOptions& options, ops::SharedWeights table);

  // [tokens] -> [tokens, d_model]
  Tensor operator()(const Tensor& tokens, const Context& context) const;

  // [tokens] -> [tokens, d_k] for Context::rope_angles, or nothing unless positions are rotary.
  Tensor rope_angles(const Tensor& positions) const;

 private:
  ops::SharedWeights table_;
  double scale_;
  Tensor positions_;   // [max_positions, d_model], if they are added
  Tensor rope_table_;  // [max_positions, d_k], if they are rotary
};

}  // namespace tolk
