#include "ops/kernels/gemm.h"

#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/gemm.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/small_gemm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

// A tile of c lives in 12 of the 16 vector registers. A block of b stays in the second-level
// cache while all of a passes by it.
constexpr int kTileRows = 6;
constexpr int64_t kTileColumns = 2 * kLanes;
constexpr int64_t kMaxDepth = 256;
constexpr int64_t kBlockFloats = 1 << 16;
constexpr int64_t kPackedRows = int64_t{8} * kTileRows;
constexpr int64_t kRowsAhead = 8;

// The size of equal parts of at most `most`.
constexpr int64_t even_part(int64_t size, int64_t most, int64_t unit) {
  const int64_t parts = (size + most - 1) / most;
  return round_up((size + parts - 1) / parts, unit);
}

// One row more than it needs, or panels would lie a power of two apart and share cache sets.
constexpr int64_t panel_size(int64_t depth) { return (depth + 1) * kTileColumns; }

// [depth, columns] into panels of [depth, kTileColumns], the last one padded with zeros.
void pack(const Operand& b, float* panels) {
  const int64_t depth = b.rows();
  const auto panel_of = [&](int64_t column) HWY_ATTR {
    return panels + (column / kTileColumns * panel_size(depth));
  };
  if (b.columns() % kTileColumns != 0) std::fill_n(panel_of(b.columns()), panel_size(depth), 0.0F);
  if (b.transposed) {
    for (int64_t first = 0; first < b.columns(); first += kTileColumns) {
      transpose(b.stored.slice_rows({first, std::min(first + kTileColumns, b.columns())}),
                {panel_of(first), depth, kTileColumns, kTileColumns});
    }
    return;
  }
  const Matrix rows = b.stored;
  for (int64_t k = 0; k < depth; ++k) {
    const float* ahead = rows.row(std::min(k + kRowsAhead, depth - 1));
    sweep(rows.columns, [&](auto place) HWY_ATTR {
      hwy::Prefetch(ahead + place.at);
      Whole{place.at % kTileColumns}.store(place.load(rows.row(k)),
                                           panel_of(place.at) + (k * kTileColumns));
    });
  }
}

struct Tile {
  Strided a;
  const float* panel;
  int64_t depth;
  const float* start;  // what the sums begin with, or null
  int64_t start_stride;
  float* c;
  int64_t c_stride;
  bool relu;
};

HWY_INLINE void multiply_tile(Tile tile) {
  constexpr int kSums = 2 * kTileRows;
  Vector sums[kSums];  // NOLINT(*-c-arrays): std::array drops a vector's attributes
  HWY_UNROLL(12) for (int i = 0; i < kSums; ++i) {
    sums[i] = all(0);
    hwy::Prefetch(tile.c + (i / 2 * tile.c_stride) + (i % 2 * (kTileColumns - 1)));
  }
  HWY_UNROLL(4) for (int64_t k = 0; k < tile.depth; ++k) {
    const Vector left = Whole{0}.load(tile.panel);
    const Vector right = Whole{kLanes}.load(tile.panel);
    HWY_UNROLL(6) for (int i = 0; i < kSums; i += 2) {
      const Vector factor = all(tile.a.data[i / 2 * tile.a.row_step]);
      sums[i] = hn::MulAdd(factor, left, sums[i]);
      sums[i + 1] = hn::MulAdd(factor, right, sums[i + 1]);
    }
    tile.panel += kTileColumns;
    tile.a.data += tile.a.column_step;
  }
  HWY_UNROLL(12) for (int i = 0; i < kSums; ++i) {
    const Whole place{i % 2 * kLanes};
    if (tile.start != nullptr)
      sums[i] = hn::Add(sums[i], place.load(tile.start + (i / 2 * tile.start_stride)));
    // Not Max, which would hide a NaN.
    if (tile.relu) sums[i] = hn::IfThenZeroElse(hn::Lt(sums[i], all(0)), sums[i]);
    place.store(sums[i], tile.c + (i / 2 * tile.c_stride));
  }
}

// A tile that sticks out of c is computed in a copy of what there is of it.
HWY_INLINE void multiply_edge_tile(Tile tile, int64_t rows, int64_t columns) {
  std::array<float, kTileRows * kTileColumns> copy{};
  for (int64_t i = 0; i < rows && tile.start != nullptr; ++i) {
    std::copy_n(tile.start + (i * tile.start_stride), columns, &copy[i * kTileColumns]);
  }
  multiply_tile({tile.a, tile.panel, tile.depth, copy.data(), kTileColumns, copy.data(),
                 kTileColumns, tile.relu});
  for (int64_t i = 0; i < rows; ++i) {
    std::copy_n(&copy[i * kTileColumns], columns, tile.c + (i * tile.c_stride));
  }
}

// Up to kTileRows rows of a block. `a` has kTileRows rows, however few `c` has.
template <bool Packed>
HWY_NOINLINE void multiply_strip(const Gemm& block, const float* a, int64_t row_step,
                                 const float* panels, const Matrix c) {
  const int64_t depth = block.b.rows();
  const float* start = block.accumulate ? c.data : block.bias;
  for (int64_t first = 0; first < c.columns; first += kTileColumns, panels += panel_size(depth)) {
    const Tile tile{.a = Packed ? Strided{a, 1, kPackedRows} : Strided{a, row_step, 1},
                    .panel = panels,
                    .depth = depth,
                    .start = start == nullptr ? nullptr : start + first,
                    .start_stride = block.accumulate ? c.stride : 0,
                    .c = c.data + first,
                    .c_stride = c.stride,
                    .relu = block.relu};
    if (c.rows == kTileRows && first + kTileColumns <= c.columns) {
      multiply_tile(tile);
    } else {
      multiply_edge_tile(tile, c.rows, std::min(kTileColumns, c.columns - first));
    }
  }
}

// Up to kPackedRows columns into [rows, kPackedRows], padded with zeros.
void pack_columns(const Matrix a, float* packed) {
  if (a.columns < kPackedRows) std::fill_n(packed, a.rows * kPackedRows, 0.0F);
  for (int64_t k = 0; k < a.rows; ++k) {
    const float* ahead = a.row(std::min(k + (2 * kRowsAhead), a.rows - 1));
    sweep(a.columns, [&](auto place) HWY_ATTR {
      hwy::Prefetch(ahead + place.at);
      Whole{place.at}.store(place.load(a.row(k)), packed + (k * kPackedRows));
    });
  }
}

void multiply_block(const Gemm& block) {
  // Twice the block, since at a depth of 1 the panels' spare rows are half of it.
  thread_local const auto panels =
      hwy::AllocateAligned<float>(2 * (kBlockFloats + panel_size(kMaxDepth)));
  thread_local const auto strips = hwy::AllocateAligned<float>(kMaxDepth * kPackedRows);
  pack(block.b, panels.get());
  const int64_t depth = block.b.rows();
  const Matrix a = block.a.stored;
  for (int64_t row = 0; row < block.c.rows; row += kTileRows) {
    const Matrix c = block.c.slice_rows({row, std::min(row + kTileRows, block.c.rows)});
    if (block.a.transposed) {
      if (row % kPackedRows == 0) {
        pack_columns(a.slice_columns({row, std::min(row + kPackedRows, a.columns)}), strips.get());
      }
      multiply_strip<true>(block, &strips[row % kPackedRows], 0, panels.get(), c);
    } else if (c.rows == kTileRows) {
      multiply_strip<false>(block, a.row(row), a.stride, panels.get(), c);
    } else {
      std::fill_n(strips.get(), depth * kTileRows, 0.0F);
      for (int64_t i = 0; i < c.rows; ++i) std::copy_n(a.row(row + i), depth, &strips[i * depth]);
      multiply_strip<false>(block, strips.get(), depth, panels.get(), c);
    }
  }
}

}  // namespace

void multiply_blocks(const Gemm& task) {
  if (task.c.rows == 0 || task.c.columns == 0) return;
  const int64_t depth = task.b.rows();
  const int64_t block_depth = even_part(depth, kMaxDepth, 1);
  const int64_t block_width = even_part(task.c.columns, kBlockFloats / block_depth, kTileColumns);
  for (int64_t first = 0; first < task.c.columns; first += block_width) {
    const Range columns{first, std::min(first + block_width, task.c.columns)};
    for (int64_t k = 0; k < depth; k += block_depth) {
      const Range inner{k, std::min(k + block_depth, depth)};
      multiply_block({.a = task.a.part({0, task.c.rows}, inner),
                      .b = task.b.part(inner, columns),
                      .c = task.c.slice_columns(columns),
                      .bias = k == 0 && task.bias != nullptr ? task.bias + first : nullptr,
                      .accumulate = task.accumulate || k > 0,
                      .relu = task.relu && inner.end == depth});
    }
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(multiply_blocks);

void gemm(const Gemm& task) { HWY_DYNAMIC_DISPATCH(multiply_blocks)(task); }

}  // namespace tolk::kernels
#endif
