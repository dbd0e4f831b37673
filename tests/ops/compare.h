#pragma once

#include <ATen/Parallel.h>

#include <functional>
#include <vector>

#include "ops/backend.h"
#include "support/tensors.h"

#ifdef TOLK_WITH_KERNELS
#include <hwy/targets.h>
#endif

namespace tolk::test {

using Tensors = std::vector<Tensor>;
using Operation = std::function<Tensors(const ops::Backend&, const Tensors&)>;

// The kernels in fp32 and bf16, if this build has them, and the plain forms in fp64.
inline ops::SharedBackend backend_for(at::ScalarType type, bool plain = false) {
  return ops::make_backend({.precision = type, .plain = plain});
}

inline ops::SharedBackend with_kernels() { return backend_for(at::kFloat); }
inline ops::SharedBackend plain_forms() { return backend_for(at::kFloat, /*plain=*/true); }

// Calls `check` under each instruction set that this CPU has, on one thread and on three.
inline void on_every_target(const std::function<void()>& check) {
#ifdef TOLK_WITH_KERNELS
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const int threads : {1, 3}) {
      INFO(hwy::TargetName(target) << " on " << threads << " threads");
      at::set_num_threads(threads);
      check();
    }
  }
  hwy::SetSupportedTargetsForTest(0);
#else
  check();
#endif
}

// The outputs, followed by the inputs' gradients under a fixed random weighting of the outputs.
inline Tensors outputs_and_gradients(const Operation& operation, Tensors inputs,
                                     const ops::Backend& backend) {
  const at::ScalarType type = backend.tensor_options().dtype().toScalarType();
  for (Tensor& input : inputs) input = input.detach().to(type).clone().requires_grad_();
  Tensors results = operation(backend, inputs);
  at::manual_seed(99);
  Tensor total = at::zeros({}, type);
  for (const Tensor& output : results) total = total + (output * at::randn(output.sizes())).sum();
  total.backward();
  for (const Tensor& input : inputs) results.push_back(input.grad());
  return results;
}

// `fast` in fp32 on every instruction set, against `plain` in fp64, which no kernel serves.
inline void check_agreement(const Operation& fast, const Operation& plain, const Tensors& inputs,
                            const ops::SharedBackend& backend = with_kernels()) {
  const Tensors expected = outputs_and_gradients(plain, inputs, *backend_for(at::kDouble));
  on_every_target([&] {
    const Tensors actual = outputs_and_gradients(fast, inputs, *backend);
    for (size_t i = 0; i < expected.size(); ++i) {
      INFO("result " << i);
      check_close(actual[i], expected[i]);
    }
  });
}

}  // namespace tolk::test
