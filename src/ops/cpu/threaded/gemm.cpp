#include <ATen/native/CPUBlas.h>

#include <memory>
#include <vector>

#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/threaded/threads.h"

namespace tolk::threaded {
namespace {

// A dimension of a GEMM, split into parts of whole tiles.
struct Axis {
  int64_t size;
  int64_t unit;
  int64_t parts = 1;

  int64_t part_size() const { return size / parts; }
  kernels::Range part(int64_t index) const {
    const int64_t units = (size + unit - 1) / unit;
    return {units * index / parts * unit, std::min(size, units * (index + 1) / parts * unit)};
  }
};

struct Grid {
  Axis rows;
  Axis columns;
  Axis depth;

  // Always splitting the longest side keeps the parts cubic, so the threads read the least in all.
  Grid(const kernels::Gemm& task, int64_t threads)
      : rows{task.c.rows, 6}, columns{task.c.columns, 64}, depth{task.b.rows(), 1} {
    constexpr int64_t kWorkWorthAThread = 1 << 17;
    constexpr int64_t kRowsThatPackingCosts = 16;
    const int64_t work = (rows.size + kRowsThatPackingCosts) * columns.size * depth.size;
    int64_t left = std::clamp<int64_t>(work / kWorkWorthAThread, 1, threads);
    for (int64_t factor = 2; left > 1;) {
      if (left % factor != 0) {
        ++factor;
        continue;
      }
      Axis* longest = rows.part_size() >= columns.part_size() ? &rows : &columns;
      // Parts of the depth must be summed afterwards, which has to pay, and comes too late for
      // ReLU and for rounding.
      if (!task.relu && task.rounded.data == nullptr &&
          depth.part_size() > std::max<int64_t>(2 * longest->part_size(), 1023)) {
        longest = &depth;
      }
      longest->parts *= factor;
      left /= factor;
    }
  }
};

namespace blas = at::native::cpublas;

// On small whole numbers, whose products and sums are exact in any order.
bool amx_agrees_with_own_tiles() {
  constexpr int64_t kRows = 37;
  constexpr int64_t kDepth = 70;
  constexpr int64_t kColumns = 83;
  const auto number = [](size_t index) { return static_cast<float>(index * index % 7) - 3; };
  std::vector<kernels::Bf16> a(kRows * kDepth);
  std::vector<float> b(kDepth * kColumns);
  for (size_t i = 0; i < a.size(); ++i) a[i] = kernels::Bf16{at::BFloat16(number(i / 3)).x};
  for (size_t i = 0; i < b.size(); ++i) b[i] = number(i);
  const auto gemm_with = [&](void (*amx_tile)(const kernels::AmxTile&)) {
    std::vector<float> c(kRows * kColumns);
    kernels::gemm({.a = {kernels::Bf16Matrix{a.data(), kRows, kDepth, kDepth}},
                   .b = {Matrix{b.data(), kDepth, kColumns, kColumns}},
                   .c = {c.data(), kRows, kColumns, kColumns},
                   .multiply_amx_tile = amx_tile});
    return c;
  };
  try {
    const bool agrees = gemm_with(multiply_amx_tile) == gemm_with(nullptr);
    blas::brgemm_release();
    return agrees;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

bool has_amx() {
  static const bool works = blas::could_pack(at::kBFloat16) && amx_agrees_with_own_tiles();
  return works;
}

void multiply_amx_tile(const kernels::AmxTile& tile) {
  const auto& [a, b, c] = tile;
  blas::brgemm(c.rows, c.columns, a.columns, a.stride, c.columns, c.stride, /*add_C=*/false,
               reinterpret_cast<const at::BFloat16*>(a.data),
               reinterpret_cast<const at::BFloat16*>(b), c.data, /*is_vnni=*/true);
}

void gemm(const kernels::Gemm& task) {
  const bool uses_amx = std::holds_alternative<kernels::Bf16Matrix>(task.a.stored) && has_amx();
  const Grid grid(task, at::get_num_threads());
  const kernels::Matrix& c = task.c;
  const int64_t cells = grid.rows.parts * grid.columns.parts;
  const int64_t later_rows = (grid.depth.parts - 1) * c.rows;
  const auto later_sums =
      std::make_unique_for_overwrite<float[]>(later_rows * c.columns);  // NOLINT(*-c-arrays)
  const Matrix all{later_sums.get(), later_rows, c.columns, c.columns};
  const auto sum_of_layer = [&](int64_t layer) {
    return layer == 0 ? c : all.slice_rows({(layer - 1) * c.rows, layer * c.rows});
  };
  at::parallel_for(0, cells * grid.depth.parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t job = begin; job < end; ++job) {
      const int64_t layer = job / cells;
      const kernels::Range rows = grid.rows.part(job % cells / grid.columns.parts);
      const kernels::Range columns = grid.columns.part(job % grid.columns.parts);
      const kernels::Range depth = grid.depth.part(layer);
      const bool has_bias = layer == 0 && task.bias != nullptr;
      kernels::gemm({.a = task.a.part(rows, depth),
                     .b = task.b.part(depth, columns),
                     .c = sum_of_layer(layer).slice_rows(rows).slice_columns(columns),
                     .bias = has_bias ? task.bias + columns.begin : nullptr,
                     .accumulate = layer == 0 && task.accumulate,
                     .relu = task.relu,
                     .rounded = task.rounded.data == nullptr
                                    ? task.rounded
                                    : task.rounded.slice_rows(rows).slice_columns(columns),
                     .multiply_amx_tile = uses_amx ? multiply_amx_tile : nullptr});
    }
    if (uses_amx) blas::brgemm_release();
  });
  if (grid.depth.parts == 1) return;
  for_rows(c.rows, c.columns, [&](kernels::Range rows) {
    for (int64_t layer = 1; layer < grid.depth.parts; ++layer) {
      kernels::add_to(c.slice_rows(rows), sum_of_layer(layer).slice_rows(rows));
    }
  });
}

// Each thread reads its own share of the weights. Reading them costs about as much as 3 rows.
void multiply_packed(const kernels::PackedGemm& task) {
  using kernels::kOutputUnit;
  constexpr int64_t kBytesWorthAThread = 128 << 10;
  const int64_t outputs = task.y.columns;
  const int64_t unit_bytes = task.weights.panel_bytes * kOutputUnit / kernels::kPanelOutputs;
  const int64_t grain = 1 + (4 * kBytesWorthAThread / (unit_bytes * (task.x.rows + 3)));
  at::parallel_for(
      0, (outputs + kOutputUnit - 1) / kOutputUnit, grain, [&](int64_t begin, int64_t end) {
        kernels::multiply_packed(task, {begin * kOutputUnit, std::min(end * kOutputUnit, outputs)});
      });
}

}  // namespace tolk::threaded
