#pragma once

#include <memory>

#include "model/context.h"
#include "model/scope.h"

namespace tolk {

// All that a layer knows of attention. A mechanism is a class behind this interface.
class Attention {
 public:
  virtual ~Attention() = default;

  // [tokens, d_model] -> [tokens, d_model]
  virtual Tensor attend(const Tensor& x, const Context& context) const = 0;
};

// The mechanism that the options ask for at this site.
std::unique_ptr<Attention> make_attention(const Scope& scope, const ModelOptions& options,
                                          Site site);

}  // namespace tolk
