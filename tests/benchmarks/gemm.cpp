// gemm_benchmark: tolk's packed GEMMs beside oneDNN's, on one thread, as a Markdown table.
// oneDNN's weights are packed ahead too, and it is spared quantising its inputs and adding a bias.
#include <ATen/Parallel.h>
#include <fmt/format.h>

#include <dnnl.hpp>

#include "base/clock.h"
#include "base/heap.h"
#include "ops/backend.h"
#include "ops/runtime.h"

namespace tolk {
namespace {

struct Shape {
  int64_t rows;
  int64_t inputs;
  int64_t outputs;
};

std::function<void()> onednn_gemm(Shape shape, bool int8) {
  using Memory = dnnl::memory;
  using Type = Memory::data_type;
  const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(cpu);
  const Tensor x = at::randn({shape.rows, shape.inputs}).abs().to(int8 ? at::kByte : at::kFloat);
  const Tensor w = at::randn({shape.inputs, shape.outputs}).to(int8 ? at::kChar : at::kFloat);
  const Type of_weights = int8 ? Type::s8 : Type::f32;
  const Memory::desc from({shape.rows, shape.inputs}, int8 ? Type::u8 : Type::f32,
                          Memory::format_tag::ab);
  const Memory::desc to({shape.rows, shape.outputs}, Type::f32, Memory::format_tag::ab);
  const dnnl::matmul::primitive_desc plan(
      cpu, from, {w.sizes().vec(), of_weights, Memory::format_tag::any}, to);
  Memory plain({w.sizes().vec(), of_weights, Memory::format_tag::ab}, cpu, w.data_ptr());
  Memory packed(plan.weights_desc(), cpu);
  dnnl::reorder(plain, packed).execute(stream, plain, packed);
  const std::unordered_map<int, Memory> arguments{{DNNL_ARG_SRC, {from, cpu, x.data_ptr()}},
                                                  {DNNL_ARG_WEIGHTS, packed},
                                                  {DNNL_ARG_DST, {to, cpu}}};
  return [gemm = dnnl::matmul(plan), stream, arguments, x] { gemm.execute(stream, arguments); };
}

std::function<void()> own_gemm(Shape shape, bool int8) {
  ops::WeightArena arena;
  const auto backend =
      ops::make_backend({.storage = int8 ? ops::Storage::int8 : ops::Storage::packed});
  return [weights = backend->store(at::randn({shape.outputs, shape.inputs}), arena),
          x = at::randn({shape.rows, shape.inputs}),
          bias = at::randn({shape.outputs})] { weights->multiply(x, bias, ops::Activation::none); };
}

// Billions of operations a second, in the fastest of many calls.
double rate(Shape shape, const std::function<void()>& gemm) {
  double fastest = INFINITY;
  for (const Stopwatch all; all.seconds() < 0.1;) {
    const Stopwatch one;
    gemm();
    fastest = std::min(fastest, one.seconds());
  }
  return 2e-9 * static_cast<double>(shape.rows * shape.inputs * shape.outputs) / fastest;
}

}  // namespace
}  // namespace tolk

int main() try {
  using namespace tolk;
  keep_freed_memory();
  start_runtime({.threads = 1});
  fmt::print(
      "| Rows | Inputs × outputs | fp32: tolk | oneDNN | int8: tolk | oneDNN |\n| ---: | --- | "
      "---: | ---: | ---: | ---: |\n");
  for (const auto& [inputs, outputs] :
       {std::pair(128, 256), std::pair(512, 2048), std::pair(2048, 512)}) {
    for (const int rows : {1, 4, 256}) {
      const Shape shape{rows, inputs, outputs};
      fmt::print("| {} | {} × {} |", rows, inputs, outputs);
      for (const bool int8 : {false, true}) {
        fmt::print(" {:.0f} | {:.0f} |", rate(shape, own_gemm(shape, int8)),
                   rate(shape, onednn_gemm(shape, int8)));
      }
      fmt::print("\n");
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
