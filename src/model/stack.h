#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/embedding.h"
#include "model/layers.h"
#include "model/relative_positions.h"

namespace tolk {

// One half of the paper's figure 1: an embedding, and N layers on it.
template <typename Layer>
class Stack {
 public:
  Stack(const Scope& scope, const ModelOptions& options, int layers, ops::SharedWeights table)
      : embedding_(scope, options, std::move(table)), relative_(scope, options, Layer::kMask) {
    if (options.norm == NormPlacement::pre) {
      after_embedding_ = make_norm(scope / "after_embedding", options);
    }
    for (int i = 0; i < layers; ++i) layers_.emplace_back(scope / std::to_string(i), options, i);
  }

  // [tokens] -> [tokens, d_model]
  Tensor operator()(const Tensor& tokens, Context context) const {
    context.rope_angles = embedding_.rope_angles(context.positions);
    context.distance_bias = relative_.distance_bias();
    const Tensor embedded = embedding_(tokens, context);
    Stream x{embedded, after_embedding_ ? (*after_embedding_)(embedded) : embedded};
    for (const Layer& layer : layers_) x = layer(std::move(x), context);
    return x.normed;
  }

 private:
  Embedding embedding_;
  RelativePositions relative_;
  std::optional<ops::Norm> after_embedding_;
  std::vector<Layer> layers_;
};

}  // namespace tolk
