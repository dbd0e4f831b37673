#include "ops/kernels/gemm.h"

#include <hwy/aligned_allocator.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/gemm.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/gemm_packing-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

// A tile of c takes three quarters of the vector registers. A block of b stays in the second-level
// cache while all of a passes by it. Depths are in words.
constexpr int kTileRows = 6;
constexpr int kTileVectors = kHas32Registers ? 4 : 2;
constexpr int64_t kTileColumns = kTileVectors * kLanes;
constexpr int64_t kMaxDepth = 256;
constexpr int64_t kBlockWords = 1 << 16;
constexpr int64_t kPackedRows = 48;
constexpr int64_t kStripWords = kTileRows * (kMaxDepth + 3);  // no power of two apart
constexpr int64_t kAmxRows = 32;
constexpr int64_t kAmxBlockColumns = 512;  // CPUs with AMX have a larger second-level cache
constexpr int64_t kAmxSums = kAmxRows * kAmxBlockColumns;
constexpr int64_t kAmxDepthUnit = 16;

// The size of equal parts of at most `most`.
constexpr int64_t even_part(int64_t size, int64_t most, int64_t unit) {
  const int64_t parts = (size + most - 1) / most;
  return round_up((size + parts - 1) / parts, unit);
}

// One row more than it needs, or panels would lie a power of two apart and share cache sets.
constexpr int64_t panel_size(int64_t depth) { return (depth + 1) * kTileColumns; }

// A block of b, packed, and what is done with the sums.
struct Block {
  const float* panels;
  int64_t depth;
  const float* bias;
  bool accumulate;
  bool relu;
  Bf16Matrix rounded;  // as in Gemm

  Block of_rows(Range rows) const {
    return {panels,     depth, bias,
            accumulate, relu,  rounded.data == nullptr ? rounded : rounded.slice_rows(rows)};
  }
};

struct Scratch {
  using Words = hwy::AlignedFreeUniquePtr<float[]>;  // NOLINT(*-c-arrays)
  // Twice the block, since at a depth of 1 the panels' spare rows are half of it.
  static constexpr int64_t kPanelWords = 2 * (kBlockWords + panel_size(kMaxDepth));
  static_assert(kPanelWords >= kAmxBlockColumns * (kMaxDepth + 1));
  static constexpr int64_t kSpareWords = std::max(kMaxDepth * kTileColumns, kAmxSums);
  Words panels = hwy::AllocateAligned<float>(kPanelWords);
  Words strips = hwy::AllocateAligned<float>(kPackedRows / kTileRows * kStripWords);
  Words spare = hwy::AllocateAligned<float>(kSpareWords);
};

const Scratch& scratch() {
  thread_local const Scratch own;
  return own;
}

template <typename Element>
HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
  if constexpr (std::is_same_v<Element, float>) {
    return hn::MulAdd(a, b, sum);
  } else {
    const hn::Repartition<hwy::bfloat16_t, Floats> pairs;
    const auto x = hn::BitCast(pairs, a);
    const auto y = hn::BitCast(pairs, b);
#if HWY_NATIVE_DOT_BF16
    Vector unused = all(0);
    return hn::ReorderWidenMulAccumulate(Floats(), x, y, sum, unused);
#else
    sum = hn::MulAdd(hn::PromoteOddTo(Floats(), x), hn::PromoteOddTo(Floats(), y), sum);
    return hn::MulAdd(hn::PromoteEvenTo(Floats(), x), hn::PromoteEvenTo(Floats(), y), sum);
#endif
  }
}

HWY_INLINE void store_sum(const Block& block, Vector sum, const Matrix& c, int64_t row,
                          auto place) {
  if (block.accumulate) sum = hn::Add(sum, place.load(c.row(row)));
  if (block.bias != nullptr) sum = hn::Add(sum, place.load(block.bias));
  // Not Max, which would hide a NaN.
  if (block.relu) sum = hn::IfThenZeroElse(hn::Lt(sum, all(0)), sum);
  if (block.rounded.data != nullptr) return place.store(sum, block.rounded.row(row));
  place.store(sum, c.row(row));
}

// For a tile that is in memory. What sticks out of c is dropped.
HWY_NOINLINE void store_sums(const Block block, const float* sums, const Matrix c, int64_t first) {
  for (int64_t i = 0; i < c.rows; ++i, sums += kTileColumns) {
    sweep(std::min(kTileColumns, c.columns - first), [&](auto place) HWY_ATTR {
      const Vector sum = place.load(sums);
      place.at += first;
      store_sum(block, sum, c, i, place);
    });
  }
}

// Rows of a. Their words lie together, and the rows are `stride` bytes apart; or if it is
// transposed, the other way round.
struct Strip {
  const char* words;
  int64_t stride;
};

Strip strip_at(const auto* first, int64_t stride) {
  return {reinterpret_cast<const char*>(first), stride * int64_t{sizeof(*first)}};
}

// NOLINTBEGIN(*-c-arrays): std::array drops a vector's attributes
template <typename Element, int Rows, bool Transposed>
HWY_INLINE void multiply_tile(const Block& block, Strip a, const Matrix& c, int64_t first) {
  constexpr int kSums = Rows * kTileVectors;
  const float* panel = block.panels + (first / kTileColumns * panel_size(block.depth));
  Vector sums[kSums];
  HWY_UNROLL(32) for (int i = 0; i < kSums; ++i) {
    sums[i] = all(0);
    const int64_t column = first + (i % kTileVectors * kLanes);
    if (i % kTileVectors * kLanes % 16 != 0) continue;
    if (block.rounded.data != nullptr) {
      hwy::Prefetch(block.rounded.row(i / kTileVectors) + column);
    } else {
      hwy::Prefetch(c.row(i / kTileVectors) + column);
    }
  }
  const int64_t row_bytes = Transposed ? sizeof(float) : a.stride;
  HWY_UNROLL(4) for (int64_t k = 0; k < block.depth; ++k) {
    HWY_UNROLL(32) for (int i = 0; i < kSums; ++i) {
      float word = 0;
      std::memcpy(&word, a.words + (i / kTileVectors * row_bytes), sizeof(word));
      sums[i] =
          multiply_add<Element>(all(word), Whole{i % kTileVectors * kLanes}.load(panel), sums[i]);
    }
    panel += kTileColumns;
    a.words += Transposed ? a.stride : sizeof(float);
  }
  if (HWY_LIKELY(first + kTileColumns <= c.columns)) {
    HWY_UNROLL(32) for (int i = 0; i < kSums; ++i) {
      store_sum(block, sums[i], c, i / kTileVectors, Whole{first + (i % kTileVectors * kLanes)});
    }
  } else {
    HWY_ALIGN float edge[kSums * kLanes];
    HWY_UNROLL(32) for (int i = 0; i < kSums; ++i) Whole{i * kLanes}.store(sums[i], edge);
    store_sums(block, edge, c, first);
  }
}
// NOLINTEND(*-c-arrays)

// `c` has at most Rows rows.
template <typename Element, bool Transposed, int Rows = kTileRows>
HWY_NOINLINE void multiply_strip(const Block block, const Strip a, const Matrix c) {
  if constexpr (Rows > 1) {
    if (c.rows < Rows) return multiply_strip<Element, Transposed, Rows - 1>(block, a, c);
  }
  for (int64_t first = 0; first < c.columns; first += kTileColumns) {
    multiply_tile<Element, Rows, Transposed>(block, a, c, first);
  }
}

// The strip from `row` on of a transposed `a`. Several are packed at once, to use whole cache
// lines.
template <typename Element>
Strip packed_strip(MatrixView<Element> a, int64_t row) {
  float* const strips = scratch().strips.get();
  const int64_t within = row % kPackedRows;
  const auto columns = a.slice_columns({row, std::min(row + kPackedRows, a.columns)});
  // A narrow tile is done with a word too soon to fetch a cache line for each.
  if constexpr (kInAWord<Element> == 1 && !kHas32Registers) {
    if (within == 0) pack_narrow_columns<kTileRows>(columns, strips, kStripWords);
    return strip_at(strips + (within / kTileRows * kStripWords), kTileRows);
  } else {
    if (within == 0) pack_columns<Element, kPackedRows>(columns, strips, 0);
    return strip_at(strips + within, kPackedRows);
  }
}

template <typename Element>
void multiply_strips(const Block& whole, MatrixView<Element> a, bool transposed, const Matrix c) {
  float* const strips = scratch().strips.get();
  // A wide tile has time to read columns where they lie, unless they are pages apart.
  const bool reads_in_place = kInAWord<Element> == 1 && kTileColumns >= 64 && a.stride <= 512;
  for (int64_t row = 0; row < c.rows; row += kTileRows) {
    const Range rows{row, std::min(row + kTileRows, c.rows)};
    const Block block = whole.of_rows(rows);
    if (transposed && reads_in_place) {
      multiply_strip<Element, true>(block, strip_at(a.data + row, a.stride), c.slice_rows(rows));
    } else if (transposed) {
      multiply_strip<Element, true>(block, packed_strip(a, row), c.slice_rows(rows));
    } else if (a.columns % kInAWord<Element> != 0) {
      copy_as_words<Element>(a.slice_rows(rows), {strips, kTileRows, kMaxDepth, kMaxDepth});
      multiply_strip<Element, false>(block, strip_at(strips, kMaxDepth), c.slice_rows(rows));
    } else {
      multiply_strip<Element, false>(block, strip_at(a.row(row), a.stride), c.slice_rows(rows));
    }
  }
}

// Into the second-level cache, which waits for more lines at once than the first.
template <typename Element>
void prefetch(const MatrixView<Element> matrix) {
  for (int64_t i = 0; i < matrix.rows; ++i) {
    for (int64_t j = 0; j < matrix.columns; j += 64 / sizeof(Element))
      __builtin_prefetch(matrix.row(i) + j, 0, 2);
  }
}

// Tiles [tiles, kAmxRows, kTileColumns] go out row by row, which the hardware prefetches.
HWY_NOINLINE void store_amx_tiles(const Block block, const float* tiles, const Matrix c) {
  for (int64_t i = 0; i < c.rows; ++i, tiles += kTileColumns) {
    sweep(c.columns, [&](auto place) HWY_ATTR {
      const int64_t earlier_columns = place.at / kTileColumns * kTileColumns;
      store_sum(block, place.load(tiles + (earlier_columns * (kAmxRows - 1))), c, i, place);
    });
  }
}

// oneDNN compiles a kernel for each shape and keeps it, so it is given only a few.
void multiply_strips_by_amx(const Gemm& task, const Block& block) {
  const auto a = std::get<Bf16Matrix>(task.a.stored);
  const Matrix strip{scratch().strips.get(), kAmxRows, block.depth, kMaxDepth};
  float* const spare = scratch().spare.get();
  std::fill_n(strip.data, kAmxRows * kMaxDepth, 0.0F);
  for (int64_t row = 0; row < task.c.rows; row += kAmxRows) {
    const Range rows{row, std::min(row + kAmxRows, task.c.rows)};
    if (task.a.transposed) {
      pack_columns<Bf16, kAmxRows>(a.slice_columns(rows), spare, 0);
      transpose({spare, words_for<Bf16>(a.rows), rows.end - row, kAmxRows}, strip);
    } else {
      copy_as_words<Bf16>(a.slice_rows(rows), strip);
    }
    const auto row_for = [&](int64_t column) {
      return std::min(row + (kAmxRows * column / task.c.columns), rows.end);
    };
    for (int64_t first = 0; first < task.c.columns; first += kTileColumns) {
      const float* panel = block.panels + (first / kTileColumns * panel_size(block.depth));
      // AMX outruns memory, so each tile's time is used to fetch a share of the strip's rows of c.
      const Range share{row_for(first), row_for(first + kTileColumns)};
      if (block.rounded.data != nullptr) prefetch(block.rounded.slice_rows(share));
      if (block.rounded.data == nullptr || block.accumulate) prefetch(task.c.slice_rows(share));
      task.multiply_amx_tile(
          {.a = {reinterpret_cast<Bf16*>(strip.data), kAmxRows, 2 * block.depth, 2 * kMaxDepth},
           .b = reinterpret_cast<const Bf16*>(panel),
           .c = {spare + (first * kAmxRows), kAmxRows, kTileColumns, kTileColumns}});
    }
    store_amx_tiles(block.of_rows(rows), spare, task.c.slice_rows(rows));
  }
}

bool uses_amx(const Gemm& task) {
  return task.multiply_amx_tile != nullptr && std::holds_alternative<Bf16Matrix>(task.a.stored);
}

int64_t depth_unit(const Gemm& task) { return uses_amx(task) ? kAmxDepthUnit : 1; }

template <typename Element>
void multiply_block(const Gemm& task) {
  float* const panels = scratch().panels.get();
  const int64_t words = words_for<Element>(task.b.rows());
  const int64_t depth = round_up(words, depth_unit(task));
  const Block block{panels, depth, task.bias, task.accumulate, task.relu, task.rounded};
  const int64_t size = panel_size(block.depth);
  // Padding is zeros: stale words could be denormal, and so slow, or NaN.
  for (int64_t first = 0; first < task.c.columns; first += kTileColumns) {
    float* panel = panels + (first / kTileColumns * size);
    const int64_t filled = first + kTileColumns <= task.c.columns ? words : 0;
    std::fill(panel + (filled * kTileColumns), panel + (block.depth * kTileColumns), 0.0F);
  }
  std::visit(
      [&](const auto& b) HWY_ATTR {
        if (task.b.transposed)
          return pack_rows<Element, kTileColumns>(b, panels, size, scratch().spare.get());
        pack_columns<Element, kTileColumns>(b, panels, size);
      },
      task.b.stored);
  if (uses_amx(task)) return multiply_strips_by_amx(task, block);
  multiply_strips(block, std::get<MatrixView<Element>>(task.a.stored), task.a.transposed, task.c);
}

template <typename Element>
void multiply_blocks(const Gemm& task) {
  const int64_t depth = task.b.rows();
  const int64_t block_words = even_part(words_for<Element>(depth), kMaxDepth, depth_unit(task));
  const int64_t block_depth = block_words * kInAWord<Element>;
  const int64_t most_columns = uses_amx(task) ? kAmxBlockColumns : kBlockWords / block_words;
  const int64_t block_width = even_part(task.c.columns, most_columns, kTileColumns);
  for (int64_t first = 0; first < task.c.columns; first += block_width) {
    const Range columns{first, std::min(first + block_width, task.c.columns)};
    for (int64_t k = 0; k < depth; k += block_depth) {
      const Range inner{k, std::min(k + block_depth, depth)};
      multiply_block<Element>({.a = task.a.part({0, task.c.rows}, inner),
                               .b = task.b.part(inner, columns),
                               .c = task.c.slice_columns(columns),
                               .bias = k == 0 && task.bias != nullptr ? task.bias + first : nullptr,
                               .accumulate = task.accumulate || k > 0,
                               .relu = task.relu && inner.end == depth,
                               .rounded = task.rounded.data != nullptr && inner.end == depth
                                              ? task.rounded.slice_columns(columns)
                                              : Bf16Matrix(),
                               .multiply_amx_tile = task.multiply_amx_tile});
    }
  }
}

}  // namespace

bool has_native_dot() { return HWY_NATIVE_DOT_BF16 != 0; }

void multiply_matrices(const Gemm& task) {
  if (task.c.rows == 0 || task.c.columns == 0) return;
  if (std::holds_alternative<Matrix>(task.a.stored)) return multiply_blocks<float>(task);
  multiply_blocks<Bf16>(task);
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(has_native_dot);
HWY_EXPORT(multiply_matrices);

bool has_bf16_instruction() { return HWY_DYNAMIC_DISPATCH(has_native_dot)(); }

void gemm(const Gemm& task) { HWY_DYNAMIC_DISPATCH(multiply_matrices)(task); }

}  // namespace tolk::kernels
#endif
