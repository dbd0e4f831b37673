// The GPU's forms against the CPU's, on the simulated GPU.
#include <catch2/generators/catch_generators.hpp>

#include "ops/cuda/self_check.h"
#include "simulated_gpu/simulated_gpu.h"
#include "support/tensors.h"
#include "train/updater.h"

namespace tolk::test {
namespace {

std::vector<std::string>& notices() {
  static std::vector<std::string> all;
  ops::cuda::set_notice_handler([](const std::string& text) { all.push_back(text); });
  return all;
}

// Trials are remembered by the heads' width, so each test has its own.
Updater updater_on(at::Device device, const TrainingOptions& options, int head_width) {
  ModelOptions model = odd_model();
  model.d_k = model.d_v = head_width;
  model.dropout = 0;
  return {{model, {20, 20}, noisy_weights(1), training_backend(options, device)}, options};
}

std::vector<Example> some_pairs() {
  static const Tokens tokens{3, 4, 5, 6, 7, 8, 9, 10, 11};
  const std::span all(tokens);
  return {{all, all.first(2)}, {all.last(1), all}, {all.first(5), all.last(4)}};
}

void check_gradient_norm(int head_width) {
  const auto norm = [&](at::Device device) {
    return updater_on(device, {}, head_width).compute_gradients(some_pairs(), 1).gradient_norm;
  };
  CHECK(std::abs((norm(at::kCUDA) / norm(at::kCPU)) - 1) < 0.02);
}

}  // namespace

TEST_CASE("updates on a GPU are the CPU's") {
  const TrainingOptions options{.optimizer = GENERATE(OptimizerKind::adam, OptimizerKind::muon),
                                .adam_epsilon = 1e-4,
                                .weight_decay = 0.3,
                                .clip_norm = 0.5,
                                .moving_average = 0.5,
                                .precision = Precision::fp32};
  notices().clear();
  Updater on_cpu = updater_on(at::kCPU, options, 8);
  Updater on_gpu = updater_on(at::Device("cuda:1"), options, 8);
  for (int step = 1; step <= 3; ++step) {
    const double loss = on_cpu.update(some_pairs(), step, 0.01).loss;
    CHECK(std::abs(on_gpu.update(some_pairs(), step, 0.01).loss - loss) < 1e-4);
  }
  for (const auto& [name, tensor] : on_gpu.state())
    check_close(tensor, on_cpu.state().at(name), 1e-3);
  CHECK(notices().empty());
}

TEST_CASE("an update that is not finite changes nothing on a GPU") {
  Updater updater = updater_on(at::kCUDA,
                               {.optimizer = GENERATE(OptimizerKind::adam, OptimizerKind::muon),
                                .weight_decay = 0.3,
                                .moving_average = 0.5},
                               8);
  updater.update(some_pairs(), 1, 0.1);
  updater.model().weights().at("encoder.0.feed_forward.outer.bias").fill_(3e38);
  NamedTensors before = updater.state();
  for (auto& [name, tensor] : before) tensor = tensor.clone();
  CHECK_FALSE(updater.update(some_pairs(), 2, 0.1).is_finite());
  for (const auto& [name, tensor] : updater.state()) CHECK(tensor.equal(before.at(name)));
}

TEST_CASE("16-bit attention is flash attention") {
  notices().clear();
  check_gradient_norm(16);
  const int64_t before = simulated_gpu().flash_attentions;
  check_gradient_norm(16);
  CHECK(simulated_gpu().flash_attentions - before == 2 + (2 * 3));
  CHECK(notices().empty());
}

TEST_CASE("a fused form that refuses its shape gives way, with one notice") {
  notices().clear();
  check_gradient_norm(5);
  check_gradient_norm(5);
  REQUIRE(notices().size() == 4);  // two forms, with and without the causal mask
  CHECK(notices().front().find("multiple of 8") != std::string::npos);
}

TEST_CASE("a fused form that is wrong gives way, with a notice") {
  notices().clear();
  simulated_gpu().has_wrong_attention = true;
  check_gradient_norm(24);
  simulated_gpu().has_wrong_attention = false;
  REQUIRE(notices().size() == 2);
  CHECK(notices().front().starts_with("causal flash attention"));
}

}  // namespace tolk::test
