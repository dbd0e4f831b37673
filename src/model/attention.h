#pragma once

#include <memory>

#include "config/options.h"
#include "model/context.h"
#include "model/parameters.h"
#include "ops/attention.h"

// Section 3.2 of the paper.
namespace tolk {

// All that a layer knows of attention. A mechanism is a class behind this interface.
class Attention {
 public:
  virtual ~Attention() = default;

  // [tokens, d_model] -> [tokens, d_model]
  virtual Tensor attend(const Tensor& x, const Context& context) const = 0;
};

std::unique_ptr<Attention> make_self_attention(const Scope& scope, const ModelOptions& options,
                                               ops::Mask mask);
std::unique_ptr<Attention> make_cross_attention(const Scope& scope, const ModelOptions& options);

}  // namespace tolk
