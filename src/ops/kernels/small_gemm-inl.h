// Matrix multiplication in registers, for operands that fit in the first-level cache.
#if defined(TOLK_SMALL_GEMM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TOLK_SMALL_GEMM_INL_H
#undef TOLK_SMALL_GEMM_INL_H
#else
#define TOLK_SMALL_GEMM_INL_H
#endif

#include <cstring>

#include "ops/kernels/matrix.h"
#include "ops/kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {

// A left operand. Its elements are read one by one, so it may as well be transposed.
struct Strided {
  const float* data;
  int64_t row_step;
  int64_t column_step;
};

HWY_INLINE Strided as_it_is(const Matrix& matrix) { return {matrix.data, matrix.stride, 1}; }
HWY_INLINE Strided transposed(const Matrix& matrix) { return {matrix.data, 1, matrix.stride}; }

// Rows rows by Width vectors of the result, from `place` on.
template <int Rows, int Width>
HWY_INLINE void multiply_tile(Strided a, const Matrix& b, float* c, int64_t c_stride, auto place) {
  Vector sums[Rows][Width];  // NOLINT(*-c-arrays): std::array drops a vector's attributes
  HWY_UNROLL(16) for (int i = 0; i < Rows * Width; ++i) sums[i / Width][i % Width] = all(0);
  const float* b_row = b.data;
  for (int64_t k = 0; k < b.rows; ++k, b_row += b.stride, a.data += a.column_step) {
    HWY_UNROLL(16) for (int i = 0; i < Rows * Width; ++i) {
      Vector& sum = sums[i / Width][i % Width];
      sum = hn::MulAdd(all(a.data[i / Width * a.row_step]),
                       place.load(b_row + (i % Width * kLanes)), sum);
    }
  }
  HWY_UNROLL(16) for (int i = 0; i < Rows * Width; ++i) {
    place.store(sums[i / Width][i % Width], c + (i / Width * c_stride) + (i % Width * kLanes));
  }
}

template <int Rows>
HWY_INLINE void multiply_rows(Strided a, const Matrix& b, const Matrix& c, int64_t row) {
  a.data += row * a.row_step;
  int64_t at = 0;
  for (; at + (2 * kLanes) <= c.columns; at += 2 * kLanes) {
    multiply_tile<Rows, 2>(a, b, c.row(row), c.stride, Whole{at});
  }
  sweep(c.columns - at, [&](auto place) HWY_ATTR {
    place.at += at;
    multiply_tile<Rows, 1>(a, b, c.row(row), c.stride, place);
  });
}

// c = a b
inline HWY_NOINLINE void multiply(Strided a, const Matrix b, const Matrix c) {
  constexpr int kRows = 4;
  if (c.rows < kRows) {
    for (int64_t row = 0; row < c.rows; ++row) multiply_rows<1>(a, b, c, row);
    return;
  }
  int64_t row = 0;
  // A sentence's keys often fit in one wide vector, and four sums would wait for each other.
  constexpr int kMoreRows = 2 * kRows;
  for (; kHas32Registers && c.rows >= kMoreRows && row + kRows < c.rows; row += kMoreRows) {
    multiply_rows<kMoreRows>(a, b, c, HWY_MIN(row, c.rows - kMoreRows));
  }
  // The last tile overlaps the one before it, which is faster than going row by row.
  for (; row < c.rows; row += kRows) multiply_rows<kRows>(a, b, c, HWY_MIN(row, c.rows - kRows));
}

// Four floats from `first` on, then four from 4 rows further down, and so on.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_every_fourth_row(Tag tag, const float* first, int64_t stride) {
  if constexpr (hn::MaxLanes(tag) == 4) {
    return hn::LoadU(tag, first);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag,
                       load_every_fourth_row(half, first + (hn::MaxLanes(half) * stride), stride),
                       load_every_fourth_row(half, first, stride));
  }
}

// A vector's worth of rows by four columns at a time. The last of each overlap the ones before.
template <typename Tag>
HWY_INLINE void transpose_by(Tag tag, const Matrix from, const Matrix to) {
  constexpr int64_t kRows = hn::MaxLanes(tag);
  if constexpr (kRows > 4) {
    if (from.rows < kRows) return transpose_by(hn::Half<Tag>(), from, to);
  }
  const hn::Repartition<double, Tag> pairs;
  for (int64_t next_row = 0; next_row < from.rows; next_row += kRows) {
    const int64_t i = HWY_MIN(next_row, from.rows - kRows);
    for (int64_t next_column = 0; next_column < from.columns; next_column += 4) {
      const int64_t j = HWY_MIN(next_column, from.columns - 4);
      const auto load = [&](int row) HWY_ATTR {
        return load_every_fourth_row(tag, from.row(i + row) + j, from.stride);
      };
      const auto store_two = [&](auto upper_rows, auto lower_rows, int column) HWY_ATTR {
        const auto a = hn::BitCast(pairs, upper_rows);
        const auto b = hn::BitCast(pairs, lower_rows);
        hn::StoreU(hn::BitCast(tag, hn::InterleaveLower(pairs, a, b)), tag, to.row(j + column) + i);
        hn::StoreU(hn::BitCast(tag, hn::InterleaveUpper(pairs, a, b)), tag,
                   to.row(j + column + 1) + i);
      };
      const auto r0 = load(0);
      const auto r1 = load(1);
      const auto r2 = load(2);
      const auto r3 = load(3);
      store_two(hn::InterleaveLower(tag, r0, r1), hn::InterleaveLower(tag, r2, r3), 0);
      store_two(hn::InterleaveUpper(tag, r0, r1), hn::InterleaveUpper(tag, r2, r3), 2);
    }
  }
}

// Columns of `to` beyond from.rows are left as they are.
inline HWY_NOINLINE void transpose(const Matrix from, const Matrix to) {
  if (from.rows >= 4 && from.columns >= 4) return transpose_by(Floats(), from, to);
  for (int64_t i = 0; i < from.rows; ++i) {
    for (int64_t j = 0; j < from.columns; ++j) std::memcpy(to.row(j) + i, from.row(i) + j, 4);
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
