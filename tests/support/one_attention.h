#pragma once

#include "model/attention.h"

namespace tolk::test {

// One attention sub-layer, built as a model builds it.
struct OneAttention {
  ops::SharedBackend backend;
  Parameters parameters;
  std::unique_ptr<Attention> attention;

  OneAttention(const ModelOptions& options, Site site, const WeightSource& weights,
               const ops::BackendOptions& how = {})
      : backend(ops::make_backend(how)),
        parameters(list(options, site), weights, *backend),
        attention(make_attention(Scope(parameters, *backend), options, site)) {}

  static ParameterSpecs list(const ModelOptions& options, Site site) {
    ParameterSpecs specs;
    make_attention(Scope(specs), options, site);
    return specs;
  }

  Tensor run(const Tensor& x, const Sequences& sequences, Hooks* hooks = nullptr) const {
    return attention->attend(x, {.backend = *backend,
                                 .positions = sequences.positions(),
                                 .sequences = &sequences,
                                 .hooks = hooks});
  }
};

}  // namespace tolk::test
