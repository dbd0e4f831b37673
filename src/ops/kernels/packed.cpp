#include "ops/kernels/packed.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/packed.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/simd-inl.h"

// NOLINTBEGIN(*-c-arrays): std::array drops a vector's attributes
HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

using Ints = hn::Repartition<int32_t, Floats>;
using Shorts = hn::Repartition<int16_t, Floats>;
using SignedBytes = hn::Repartition<int8_t, Floats>;
using Bytes = hn::Repartition<uint8_t, Floats>;

constexpr int64_t kBlockOutputs = 4 * kLanes;
constexpr int64_t kCachedInputBytes = 192 << 10;

// Rows and outputs from here on. While it is computed, weights at `ahead` are fetched.
struct Tile {
  int64_t row;
  int64_t output;
  const std::byte* ahead;
};

// Where the weights of this output start.
HWY_INLINE int64_t offset_of(const Panels& weights, int64_t output) {
  return (output / kPanelOutputs * weights.panel_bytes) + (output % kPanelOutputs * 4);
}

template <typename Tag>
HWY_INLINE auto load_line(Tag tag, const std::byte* line) {
  return hn::LoadU(tag, reinterpret_cast<const hn::TFromD<Tag>*>(line));
}

// Stores sum_at(i) for each vector of a tile, with the bias and ReLU.
template <int Rows, int Width>
HWY_INLINE void finish(const PackedGemm& task, Tile tile, const auto& sum_at) {
  const Matrix y = task.y;
  const float* const bias = task.bias;
  const Vector floor = all(task.relu ? 0 : kMinusInfinity);
  const auto store_column = [&](auto place, int column) HWY_ATTR {
    const Vector start = bias != nullptr ? place.load(bias) : all(0);
    HWY_UNROLL(6) for (int row = 0; row < Rows; ++row) {
      const Vector sum = hn::Add(sum_at((row * Width) + column), start);
      // Not Max, which would hide a NaN.
      place.store(hn::IfThenZeroElse(hn::Lt(sum, floor), sum), y.row(tile.row + row));
    }
  };
  HWY_UNROLL(4) for (int column = 0; column < Width; ++column) {
    const int64_t output = tile.output + (column * kLanes);
    if (HWY_LIKELY(output + kLanes <= y.columns)) {
      store_column(Whole{output}, column);
    } else if (output < y.columns) {
      store_column(Rest{output, static_cast<size_t>(y.columns - output)}, column);
    }
  }
}

// Given the intrinsic, GCC copies each sum after adding to it, and runs out of registers.
HWY_INLINE void add_in_place(hn::Vec<Shorts>& sum, hn::Vec<Shorts> term) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm volatile("vpaddw %1, %0, %0" : "+v"(sum.raw) : "v"(term.raw));
#else
  sum = hn::Add(sum, term);
#endif
}

struct FloatTiles {
  static constexpr int kRows = 6;
  static constexpr int64_t kInputBytes = sizeof(float);
  const PackedGemm task;

  template <int Rows, int Width>
  HWY_INLINE void multiply(Tile tile) const {
    const PackedGemm& p = task;
    Vector sums[Rows * Width];
    HWY_UNROLL(12) for (Vector& sum : sums) sum = all(0);
    const std::byte* line = p.weights.lines + offset_of(p.weights, tile.output);
    const float* x = p.x.row(tile.row);
    HWY_UNROLL(4) for (int64_t k = 0; k < p.x.columns; ++k, line += kLineBytes) {
      hwy::Prefetch(tile.ahead + (k * kLineBytes / 4));
      HWY_UNROLL(12) for (int i = 0; i < Rows * Width; ++i) {
        sums[i] = hn::MulAdd(all(x[(i / Width * p.x.stride) + k]),
                             load_line(Floats(), line + offset_of(p.weights, i % Width * kLanes)),
                             sums[i]);
      }
    }
    finish<Rows, Width>(p, tile, [&](int i) HWY_ATTR { return sums[i]; });
  }
};

// Rounds a row to shifted bytes, and returns the size of their unit.
float quantize_row(const float* x, int64_t size, float largest_norm, uint8_t* bytes) {
  // Of four inputs, the first two go into one 16-bit sum and the others into another.
  const auto in_first_sum = hn::RebindMask(
      Floats(), hn::Eq(hn::And(hn::Iota(Ints(), 0), hn::Set(Ints(), 2)), hn::Zero(Ints())));
  Vector tops = all(0);
  float squares = 0;
  for (int64_t first = 0; first < size; first += kGroupInputs) {
    Vector sum = all(0);
    sweep(HWY_MIN(kGroupInputs, size - first), [&](auto place) HWY_ATTR {
      const Vector value = place.load(x + first);
      tops = hn::Max(tops, hn::Abs(value));
      sum = hn::MulAdd(value, value, sum);
    });
    squares = std::max({sum_of(hn::IfThenElseZero(in_first_sum, sum)),
                        sum_of(hn::IfThenZeroElse(in_first_sum, sum)), squares});
  }
  constexpr float kRoundingNorm = 3;  // 32 errors of at most a half
  const float room = (std::numeric_limits<int16_t>::max() / largest_norm) - kRoundingNorm;
  const float unit =
      std::max({std::sqrt(squares) / room, max_of(tops) / (kInputShift - 1), 1e-30F});
  const hn::Rebind<uint8_t, Floats> narrow;
  const auto rounded = [x, factor = all(1 / unit)](auto place) HWY_ATTR {
    return hn::NearestInt(hn::MulAdd(place.load(x), factor, all(kInputShift)));
  };
  int64_t at = 0;
  for (; at + (4 * kLanes) <= size; at += 4 * kLanes) {
    const auto two = [&](int64_t first) HWY_ATTR {
      return hn::OrderedDemote2To(Shorts(), rounded(Whole{first}), rounded(Whole{first + kLanes}));
    };
    hn::StoreU(hn::OrderedDemote2To(Bytes(), two(at), two(at + (2 * kLanes))), Bytes(), bytes + at);
  }
  sweep(size - at, [&](auto place) HWY_ATTR {
    place.at += at;
    hn::StoreU(hn::DemoteTo(narrow, rounded(place)), narrow, bytes + place.at);
  });
  return unit;
}

struct ByteTiles {
  static constexpr int kRows = 4;
  static constexpr int64_t kInputBytes = 1;
  const PackedGemm task;
  const int64_t depth = round_up(task.x.columns, kGroupInputs);
  const uint8_t* bytes;  // [rows, depth]; what lies in the padding meets weights of 0
  const float* units;    // [rows]

  explicit ByteTiles(const PackedGemm& part) : task(part) {
    thread_local std::vector<uint8_t> byte_memory;
    thread_local std::vector<float> unit_memory;
    const Matrix& x = task.x;
    if (std::ssize(byte_memory) < x.rows * depth) byte_memory.resize(x.rows * depth);
    if (std::ssize(unit_memory) < x.rows) unit_memory.resize(x.rows);
    for (int64_t row = 0; row < x.rows; ++row) {
      unit_memory[row] =
          quantize_row(x.row(row), x.columns, task.weights.largest_norm, &byte_memory[row * depth]);
    }
    bytes = byte_memory.data();
    units = unit_memory.data();
  }

  // A 16-bit sum may wrap around on the way. Its start value takes the inputs' shift out again.
  template <int Rows, int Width>
  HWY_INLINE void multiply(Tile tile) const {
    const PackedGemm& p = task;
    HWY_ALIGN int32_t totals[Rows * Width][kLanes];  // in memory, as the registers are for the sums
    HWY_UNROLL(8) for (int32_t* total : totals) hn::Store(hn::Zero(Ints()), Ints(), total);
    const std::byte* line = p.weights.lines + offset_of(p.weights, tile.output);
    const auto offset = [&](int i) HWY_ATTR { return offset_of(p.weights, i % Width * kLanes); };
    const uint8_t* x = bytes + (tile.row * depth);
    for (int64_t first = 0; first < depth; first += kGroupInputs) {
      hn::Vec<Shorts> sums[Rows * Width];
      HWY_UNROLL(8) for (int i = 0; i < Rows * Width; ++i) {
        sums[i] = load_line(Shorts(), line + offset(i));
      }
      line += kLineBytes;
      HWY_UNROLL(4) for (int64_t k = 0; k < kGroupInputs; k += 4, x += 4, line += kLineBytes) {
        hwy::Prefetch(tile.ahead + ((first + k) * 4));
        HWY_UNROLL(8) for (int i = 0; i < Rows * Width; ++i) {
          float four = 0;  // bytes; only as a float are they spread by the load alone
          std::memcpy(&four, x + (i / Width * depth), sizeof(four));
          add_in_place(sums[i],
                       hn::SatWidenMulPairwiseAdd(Shorts(), hn::BitCast(Bytes(), all(four)),
                                                  load_line(SignedBytes(), line + offset(i))));
        }
      }
      HWY_UNROLL(8) for (int i = 0; i < Rows * Width; ++i) {
        const auto wide = hn::WidenMulPairwiseAdd(Ints(), sums[i], hn::Set(Shorts(), 1));
        hn::Store(hn::Add(wide, hn::Load(Ints(), totals[i])), Ints(), totals[i]);
      }
      asm volatile("" : "+m"(totals));
    }
    finish<Rows, Width>(p, tile, [&](int i) HWY_ATTR {
      const Vector scales = Whole{tile.output + (i % Width * kLanes)}.load(p.weights.scales);
      return hn::Mul(hn::ConvertTo(Floats(), hn::Load(Ints(), totals[i])),
                     hn::Mul(scales, all(units[tile.row + (i / Width)])));
    });
  }
};

// One block of outputs, for as many of the rows from `row` on as make whole tiles; the rest go to a
// smaller tile. Few rows take the block at once, to keep enough sums in flight. Meanwhile the next
// block is fetched, a quarter of a panel for each tile.
template <int Rows, typename Tiles>
HWY_NOINLINE void multiply_block(const Tiles& tiles, int64_t row, int64_t output,
                                 const std::byte* next) {
  constexpr int kWidth = Rows <= 2 ? 4 : 2;
  const Matrix& y = tiles.task.y;
  const int64_t quarter = tiles.task.weights.panel_bytes / 4;
  for (uint64_t part = 0; row + Rows <= y.rows; row += Rows) {
    HWY_UNROLL(1) for (int64_t at = output; at < output + kBlockOutputs; at += kWidth * kLanes) {
      HWY_UNROLL(6) for (int i = 0; i < Rows; ++i) hwy::Prefetch(y.row(row + i) + at);
      tiles.template multiply<Rows, kWidth>(
          {row, at, next + (part++ % (kBlockOutputs / 4) * quarter)});
    }
  }
  if constexpr (Rows > 1) {
    if (row < y.rows) multiply_block<Rows - 1>(tiles, row, output, next);
  }
}

// As many rows as stay in the second-level cache pass by each block of weights.
template <typename Tiles>
void multiply_blocks(const PackedGemm& task, Range outputs) {
  const Panels& weights = task.weights;
  const int64_t most_rows =
      round_up(1 + (kCachedInputBytes / (task.x.columns * Tiles::kInputBytes)), Tiles::kRows);
  for (int64_t first = 0; first < task.x.rows; first += most_rows) {
    const Range rows{first, std::min(first + most_rows, task.x.rows)};
    const Tiles tiles{PackedGemm{task.x.slice_rows(rows), weights, task.bias,
                                 task.y.slice_rows(rows), task.relu}};
    for (int64_t output = outputs.begin; output < outputs.end; output += kBlockOutputs) {
      const int64_t next = output + kBlockOutputs < outputs.end ? output + kBlockOutputs : output;
      multiply_block<Tiles::kRows>(tiles, 0, output, weights.lines + offset_of(weights, next));
    }
  }
}

}  // namespace

void multiply_panels(const PackedGemm& task, Range outputs) {
  if (task.weights.scales == nullptr) return multiply_blocks<FloatTiles>(task, outputs);
  multiply_blocks<ByteTiles>(task, outputs);
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(*-c-arrays)

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(multiply_panels);

void multiply_packed(const PackedGemm& task, Range outputs) {
  HWY_DYNAMIC_DISPATCH(multiply_panels)(task, outputs);
}

void unpack_row(const Panels& weights, int64_t output, int64_t inputs, float* row) {
  const std::byte* first =
      weights.lines + (output / kPanelOutputs * weights.panel_bytes) + (output % kPanelOutputs * 4);
  for (int64_t k = 0; k < inputs; ++k) {
    if (weights.scales == nullptr) {
      std::memcpy(row + k, first + (k * kLineBytes), sizeof(float));
    } else {
      const int64_t line = 1 + (k / kGroupInputs) + (k / 4);
      const auto weight = static_cast<int8_t>(first[(line * kLineBytes) + (k % 4)]);
      row[k] = static_cast<float>(weight) * weights.scales[output];
    }
  }
}

}  // namespace tolk::kernels
#endif
