#include "ops/cuda/self_check.h"

#include <torch/csrc/autograd/autograd.h>

#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>

namespace tolk::ops::cuda {
namespace {

void print_notice(const std::string& text) { std::fprintf(stderr, "%s\n", text.c_str()); }

std::atomic<void (*)(const std::string&)> notice_handler = print_notice;

// Why the fused form fails its trial; empty if it passes.
std::string fault_of(const Trial& trial) {
  const c10::InferenceMode with_autograd(false);
  const double tolerance = trial.precision == at::kFloat ? 1e-3 : 5e-2;
  const Tensors expected = trial.plain();
  try {
    const Tensors found = trial.fused();
    for (size_t i = 0; i < expected.size(); ++i) {
      const Tensor wanted = expected[i].to(at::kFloat);
      const auto error = ((found[i] - wanted).norm() / wanted.norm()).item<double>();
      if (!(error <= tolerance)) return c10::str("its result is off by ", 100 * error, "%");
    }
  } catch (const c10::OutOfMemoryError&) {
    throw;  // says nothing of the form
  } catch (const c10::Error& error) {
    return error.msg().substr(0, error.msg().find_first_of(".\n"));
  }
  return {};
}

}  // namespace

bool passes(const Trial& trial) {
  static std::mutex mutex;
  static std::map<std::string, bool> outcomes;
  const std::scoped_lock lock(mutex);
  if (const auto known = outcomes.find(trial.name); known != outcomes.end()) return known->second;
  const std::string fault = fault_of(trial);
  if (!fault.empty()) {
    notice_handler.load()(trial.name + " does not work here (" + fault + "); using a slower form");
  }
  return outcomes[trial.name] = fault.empty();
}

Tensor trial_input(at::IntArrayRef shape, int number, const at::TensorOptions& options) {
  const Tensor counts = at::arange(c10::multiply_integers(shape), at::kDouble) + 1;
  return (counts.square() * (number + 0.37)).sin().view(shape).to(options);
}

Tensors with_gradients(const Tensor& output, const Tensors& inputs) {
  Tensors results =
      torch::autograd::grad({output}, inputs, {trial_input(output.sizes(), 9, output.options())});
  results.push_back(output.detach());
  return results;
}

void set_notice_handler(void (*handler)(const std::string&)) { notice_handler = handler; }

}  // namespace tolk::ops::cuda
