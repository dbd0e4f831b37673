#include "ops/kernels/packed.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <vector>

#include "base/machine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/packed.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/int8-inl.h"

// NOLINTBEGIN(*-c-arrays): std::array drops a vector's attributes
HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

constexpr int64_t kBlockOutputs = 4 * kLanes;

// Rows and outputs from here on. While it is computed, weights at `ahead` are fetched.
struct Tile {
  int64_t row;
  int64_t output;
  const std::byte* ahead;
};

// From a tile's first weights to those of its vector `index`.
HWY_INLINE int64_t offset_of_vector(const Panels& weights, int index) {
  return (index * kLanes / kPanelOutputs * weights.panel_bytes) +
         (index * kLanes % kPanelOutputs * 4);
}

template <typename Tag>
HWY_INLINE auto load_line(Tag tag, const std::byte* line) {
  return hn::LoadU(tag, reinterpret_cast<const hn::TFromD<Tag>*>(line));
}

// Into the second-level cache, as the first has no room to spare.
HWY_INLINE void fetch_ahead(const std::byte* line) { __builtin_prefetch(line, 0, 2); }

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

struct FloatTiles {
  static constexpr int kRows = 6;
  static constexpr int kWidth = kHas32Registers ? 4 : 2;
  static constexpr int64_t kInputBytes = sizeof(float);
  const PackedGemm task;

  template <int Rows, int Width>
  HWY_INLINE void multiply(Tile tile) const {
    const PackedGemm& p = task;
    Vector sums[Rows * Width];
    HWY_UNROLL(24) for (Vector& sum : sums) sum = all(0);
    const std::byte* line = p.weights.first_of(tile.output);
    const float* x = p.x.row(tile.row);
    HWY_UNROLL(4) for (int64_t k = 0; k < p.x.columns; ++k, line += kLineBytes) {
      fetch_ahead(tile.ahead + (k * kLineBytes / 4));
      HWY_UNROLL(24) for (int i = 0; i < Rows * Width; ++i) {
        sums[i] =
            hn::MulAdd(all(x[(i / Width * p.x.stride) + k]),
                       load_line(Floats(), line + offset_of_vector(p.weights, i % Width)), sums[i]);
      }
    }
    finish<Rows, Width>(p, tile, [&](int i) HWY_ATTR { return sums[i]; });
  }
};

// The inputs in int8, each row with a unit of its own.
struct ByteInputs {
  static constexpr int64_t kInputBytes = 1;
  const PackedGemm task;
  const int64_t depth = round_up(task.x.columns, kGroupInputs);
  uint8_t* bytes;  // [rows, depth]; what lies in the padding meets weights of 0
  float* units;    // [rows]

  explicit ByteInputs(const PackedGemm& part) : task(part) {
    thread_local std::vector<uint8_t> byte_memory;
    thread_local std::vector<float> unit_memory;
    if (std::ssize(byte_memory) < task.x.rows * depth) byte_memory.resize(task.x.rows * depth);
    if (std::ssize(unit_memory) < task.x.rows) unit_memory.resize(task.x.rows);
    bytes = byte_memory.data();
    units = unit_memory.data();
  }

  template <int Rows, int Width>
  HWY_INLINE void finish_sums(Tile tile, const auto& sum_at) const {
    const float* const scales = task.weights.scales + tile.output;
    const float* const unit = units + tile.row;
    finish<Rows, Width>(task, tile, [&](int i) HWY_ATTR {
      return hn::Mul(hn::ConvertTo(Floats(), sum_at(i)),
                     hn::Mul(Whole{i % Width * kLanes}.load(scales), all(unit[i / Width])));
    });
  }
};

struct DotTiles : ByteInputs {
  [[maybe_unused]] static constexpr int kRows = 6;  // some targets have no dot products
  [[maybe_unused]] static constexpr int kWidth = kHas32Registers ? 4 : 2;
  static constexpr int kShift = kDotsAreSigned ? 0 : 128;

  explicit DotTiles(const PackedGemm& part) : ByteInputs(part) {
    const Matrix x = task.x;
    for (int64_t row = 0; row < x.rows; ++row) units[row] = unit_of_row(x.row(row), x.columns, 127);
    for (int64_t row = 0; row < x.rows; ++row) {
      quantize_row<kDotsAreSigned>(x.row(row), x.columns, units[row], kShift,
                                   bytes + (row * depth));
    }
  }

  // A sum's start value takes the inputs' shift out again.
  template <int Rows, int Width>
  HWY_INLINE void multiply(Tile tile) const {
    const Panels weights = task.weights;
    hn::Vec<Ints> sums[Rows * Width];
    HWY_UNROLL(24) for (int i = 0; i < Rows * Width; ++i) {
      sums[i] = hn::Mul(hn::LoadU(Ints(), weights.sums + tile.output + (i % Width * kLanes)),
                        hn::Set(Ints(), -kShift));
    }
    const std::byte* line = weights.first_of(tile.output);
    const uint8_t* x = bytes + (tile.row * depth);
    for (int64_t first = 0; first < depth; first += kGroupInputs) {
      line += kLineBytes;
      HWY_UNROLL(4) for (int64_t k = 0; k < kGroupInputs; k += 4, x += 4, line += kLineBytes) {
        fetch_ahead(tile.ahead + (first / kGroupInputs * kGroupLines * kLineBytes / 4) + (k * 4));
        HWY_UNROLL(24) for (int i = 0; i < Rows * Width; ++i) {
          sums[i] = add_dots(sums[i], four_inputs(x + (i / Width * depth)),
                             load_line(SignedBytes(), line + offset_of_vector(weights, i % Width)));
        }
      }
    }
    finish_sums<Rows, Width>(tile, [&](int i) HWY_ATTR { return sums[i]; });
  }
};

// For a CPU without dot products.
struct ShortSumTiles : ByteInputs {
  static constexpr int kRows = 4;
  static constexpr int kWidth = 2;

  explicit ShortSumTiles(const PackedGemm& part) : ByteInputs(part) {
    const Matrix x = task.x;
    const int shift = task.weights.input_shift;
    for (int64_t row = 0; row < x.rows; ++row) {
      units[row] = std::max(unit_of_row(x.row(row), x.columns, shift - 1),
                            unit_for_short_sums(x.row(row), x.columns, task.weights.largest_norm));
      quantize_row<false>(x.row(row), x.columns, units[row], shift, bytes + (row * depth));
    }
  }

  // A 16-bit sum may wrap around on the way. Its start value takes the inputs' shift out again.
  template <int Rows, int Width>
  HWY_INLINE void multiply(Tile tile) const {
    const PackedGemm& p = task;
    HWY_ALIGN int32_t totals[Rows * Width][kLanes];  // in memory, as the registers are for the sums
    HWY_UNROLL(8) for (int32_t* total : totals) hn::Store(hn::Zero(Ints()), Ints(), total);
    const std::byte* line = p.weights.first_of(tile.output);
    const auto offset = [&](int i) HWY_ATTR { return offset_of_vector(p.weights, i % Width); };
    const uint8_t* x = bytes + (tile.row * depth);
    for (int64_t first = 0; first < depth; first += kGroupInputs) {
      hn::Vec<Shorts> sums[Rows * Width];
      HWY_UNROLL(8) for (int i = 0; i < Rows * Width; ++i) {
        sums[i] = load_line(Shorts(), line + offset(i));
      }
      line += kLineBytes;
      HWY_UNROLL(4) for (int64_t k = 0; k < kGroupInputs; k += 4, x += 4, line += kLineBytes) {
        fetch_ahead(tile.ahead + ((first + k) * 4));
        HWY_UNROLL(8) for (int i = 0; i < Rows * Width; ++i) {
          add_in_place(sums[i],
                       hn::SatWidenMulPairwiseAdd(Shorts(), four_inputs(x + (i / Width * depth)),
                                                  load_line(SignedBytes(), line + offset(i))));
        }
      }
      HWY_UNROLL(8) for (int i = 0; i < Rows * Width; ++i) {
        const auto wide = hn::WidenMulPairwiseAdd(Ints(), sums[i], hn::Set(Shorts(), 1));
        hn::Store(hn::Add(wide, hn::Load(Ints(), totals[i])), Ints(), totals[i]);
      }
      asm volatile("" : "+m"(totals));
    }
    finish_sums<Rows, Width>(tile, [&](int i) HWY_ATTR { return hn::Load(Ints(), totals[i]); });
  }
};

// One block of outputs, for as many of the rows from `row` on as make whole tiles; the rest go to a
// smaller tile. Few rows take the block at once, to keep enough sums in flight. Meanwhile the next
// block is fetched, a quarter of a panel for each tile.
template <int Rows, typename Tiles>
HWY_NOINLINE HWY_FLATTEN void multiply_block(const Tiles& tiles, int64_t row, int64_t output,
                                             const std::byte* next) {
  constexpr int kWidth = Rows <= 2 ? 4 : Tiles::kWidth;
  const Matrix& y = tiles.task.y;
  const int64_t quarter = tiles.task.weights.panel_bytes / 4;
  for (uint64_t part = 0; row + Rows <= y.rows; row += Rows) {
    HWY_UNROLL(1) for (int64_t at = output; at < output + kBlockOutputs; at += kWidth * kLanes) {
      HWY_UNROLL(6) for (int i = 0; i < Rows; ++i) {
        for (int64_t j = 0; j < kWidth * kLanes; j += 16) hwy::Prefetch(y.row(row + i) + at + j);
      }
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
HWY_FLATTEN void multiply_blocks(const PackedGemm& task, Range outputs) {
  const Panels& weights = task.weights;
  static const int64_t cached_bytes = std::max(l2_cache_bytes(), 512L << 10) * 3 / 8;
  const int64_t most_rows =
      round_up(1 + (cached_bytes / (task.x.columns * Tiles::kInputBytes)), Tiles::kRows);
  for (int64_t first = 0; first < task.x.rows; first += most_rows) {
    const Range rows{first, std::min(first + most_rows, task.x.rows)};
    const Tiles tiles{PackedGemm{task.x.slice_rows(rows), weights, task.bias,
                                 task.y.slice_rows(rows), task.relu}};
    for (int64_t output = outputs.begin; output < outputs.end; output += kBlockOutputs) {
      const int64_t next = output + kBlockOutputs < outputs.end ? output + kBlockOutputs : output;
      multiply_block<Tiles::kRows>(tiles, 0, output, weights.first_of(next));
    }
  }
}

}  // namespace

void multiply_panels(const PackedGemm& task, Range outputs) {
  if (task.weights.scales == nullptr) return multiply_blocks<FloatTiles>(task, outputs);
  if constexpr (kMayHaveDots) {
    if (cpu_has_dots()) return multiply_blocks<DotTiles>(task, outputs);
  }
  multiply_blocks<ShortSumTiles>(task, outputs);
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(*-c-arrays)

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(multiply_panels);
HWY_EXPORT(cpu_has_dots);

void multiply_packed(const PackedGemm& task, Range outputs) {
  HWY_DYNAMIC_DISPATCH(multiply_panels)(task, outputs);
}

bool has_dot_products() { return HWY_DYNAMIC_DISPATCH(cpu_has_dots)(); }

}  // namespace tolk::kernels
#endif
