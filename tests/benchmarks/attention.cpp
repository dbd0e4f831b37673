// attention_benchmark: what each mechanism costs as one sequence grows, as Markdown tables. It is
// the decoder's self-attention in one layer of width 128, with 4 heads and a window of 32.
#include <c10/core/CPUAllocator.h>
#include <c10/util/ThreadLocalDebugInfo.h>
#include <fmt/format.h>

#include "base/clock.h"
#include "base/heap.h"
#include "model/decoding_state.h"
#include "model/transformer.h"
#include "ops/runtime.h"
#include "support/one_attention.h"

namespace tolk {
namespace {

constexpr std::array kLengths{128, 512, 2048, 8192};

ModelOptions options_for(Mechanism mechanism) {
  return {.encoder_layers = 1,
          .decoder_layers = 1,
          .d_model = 128,
          .d_ff = 1,
          .heads = 4,
          .max_positions = kLengths.back(),
          .decoder_attention = {mechanism},
          .window = 32};
}

// LibTorch's allocator tells this of every tensor's bytes.
struct PeakMemory final : c10::MemoryReportingInfoBase {
  int64_t now = 0;
  int64_t peak = 0;

  // NOLINTBEGIN(readability-identifier-naming): LibTorch's names
  void reportMemoryUsage(void* /*at*/, int64_t change, size_t /*all*/, size_t /*reserved*/,
                         c10::Device /*device*/) override {
    peak = std::max(peak, now += change);
  }
  bool memoryProfilingEnabled() const override { return true; }
  // NOLINTEND(readability-identifier-naming)
};

// Milliseconds and MiB of tensors for a forward and a backward pass.
std::string training_cost(Mechanism mechanism, int64_t length) {
  const test::OneAttention layer(options_for(mechanism), {Place::decoder, 0}, random_weights());
  const Sequences sequences({length}, at::kCPU);
  const Tensor x = at::randn({length, 128}).requires_grad_();
  const auto pass = [&] { layer.run(x, sequences).sum().backward(); };
  const auto memory = std::make_shared<PeakMemory>();
  {
    const c10::DebugInfoGuard watching(c10::DebugInfoKind::PROFILER_STATE, memory);
    pass();
  }
  double fastest = INFINITY;
  for (const Stopwatch all; all.seconds() < 0.2;) {
    const Stopwatch one;
    pass();
    fastest = std::min(fastest, one.seconds());
  }
  return fmt::format("{:.1f} ms, {:.0f} MiB", 1e3 * fastest,
                     static_cast<double>(memory->peak) / (1 << 20));
}

void print_cache_sizes(Mechanism mechanism) {
  const c10::InferenceMode without_autograd;
  const Transformer model(options_for(mechanism), {4, 4}, random_weights(),
                          {.storage = ops::Storage::packed});
  const Tensor token = at::tensor({int64_t{3}});
  const Encoded source = model.encode({token, Sequences({1}, at::kCPU)}, Mode::inference);
  DecodingState state;
  for (int length = 1; length <= kLengths.back(); ++length) {
    model.decode_step(token, length == 1 ? &source : nullptr, state);
    if (std::ranges::count(kLengths, length) > 0)
      fmt::print(" {:.1f} |", static_cast<double>(state.bytes_of_row(0)) / length);
  }
}

void print_table(const char* title, const std::function<void(Mechanism)>& print_cells) {
  fmt::print("| {} | 128 | 512 | 2,048 | 8,192 |\n| --- | ---: | ---: | ---: | ---: |\n", title);
  for (size_t i = 0; i < names_of(Mechanism{}).size(); ++i) {
    const auto mechanism = static_cast<Mechanism>(i);
    fmt::print("| {} |", name_of(mechanism));
    print_cells(mechanism);
    fmt::print("\n");
  }
  fmt::print("\n");
}

}  // namespace
}  // namespace tolk

int main() try {
  using namespace tolk;
  keep_freed_memory();
  start_runtime({.threads = 1});
  print_table("Training pass", [](Mechanism mechanism) {
    for (const int length : kLengths) fmt::print(" {} |", training_cost(mechanism, length));
  });
  print_table("KV cache bytes for each token", print_cache_sizes);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
