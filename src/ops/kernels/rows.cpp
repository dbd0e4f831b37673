#include "ops/kernels/rows.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {

void add_rows(const Matrix sum, const Matrix term) {
  for (int64_t i = 0; i < term.rows; ++i) {
    sweep(term.columns, [&](auto place) HWY_ATTR {
      place.store(hn::Add(place.load(sum.row(i)), place.load(term.row(i))), sum.row(i));
    });
  }
}

void convert_rows(const AnyMatrix& source, const AnyMatrix& target, Range rows) {
  const auto copy = [rows](const auto from, const auto to) HWY_ATTR {
    for (int64_t i = rows.begin; i < rows.end; ++i) {
      sweep(from.columns,
            [&](auto place) HWY_ATTR { place.store(place.load(from.row(i)), to.row(i)); });
    }
  };
  std::visit(copy, source, target);
}

void sum_and_round(const Matrix x, const Bf16Matrix rounded, float* sums) {
  for (int64_t i = 0; i < x.rows; ++i) {
    sweep(x.columns, [&](auto place) HWY_ATTR {
      const Vector value = place.load(x.row(i));
      place.store(value, rounded.row(i));
      place.store(hn::Add(place.load(sums), value), sums);
    });
  }
}

template <typename View>
void mask_rows_of(const View y, const View d_y, const View d_x, Range rows, float* sums) {
  for (int64_t i = rows.begin; i < rows.end; ++i) {
    sweep(y.columns, [&](auto place) HWY_ATTR {
      const Vector passed =
          hn::IfThenElseZero(hn::Gt(place.load(y.row(i)), all(0)), place.load(d_y.row(i)));
      place.store(passed, d_x.row(i));
      place.store(hn::Add(place.load(sums), passed), sums);
    });
  }
}

void mask_rows(const AnyMatrix& y, const AnyMatrix& d_y, const AnyMatrix& d_x, Range rows,
               float* sums) {
  std::visit(
      [&]<typename View>(const View& typed)
          HWY_ATTR { mask_rows_of(typed, std::get<View>(d_y), std::get<View>(d_x), rows, sums); },
      y);
}

void rope_rows(const RopeRows pass, Range rows) {
  const int64_t half = pass.rope_angles.columns / 2;
  const int64_t width = pass.heads * 2 * half;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const float* x = pass.x.row(row);
    float* y = pass.y.row(row);
    sweep(half, [&](auto place) HWY_ATTR {
      const Vector cosine = place.load(pass.rope_angles.row(row));
      const Vector sine =
          hn::Mul(place.load(pass.rope_angles.row(row) + half), all(pass.direction));
      for (int64_t first = 0; first < width; first += 2 * half) {
        const Vector a = place.load(x + first);
        const Vector b = place.load(x + first + half);
        place.store(hn::NegMulAdd(b, sine, hn::Mul(a, cosine)), y + first);
        place.store(hn::MulAdd(a, sine, hn::Mul(b, cosine)), y + first + half);
      }
    });
    std::copy(x + width, x + pass.x.columns, y + width);
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(add_rows);
HWY_EXPORT(convert_rows);
HWY_EXPORT(sum_and_round);
HWY_EXPORT(mask_rows);
HWY_EXPORT(rope_rows);

void rope(const RopeRows& pass, Range rows) { HWY_DYNAMIC_DISPATCH(rope_rows)(pass, rows); }

void add_to(const Matrix& sum, const Matrix& term) { HWY_DYNAMIC_DISPATCH(add_rows)(sum, term); }

void sum_rows(const Matrix& x, float* sums) { add_to({sums, x.rows, x.columns, /*stride=*/0}, x); }

void convert(const AnyMatrix& from, const AnyMatrix& to, Range rows) {
  HWY_DYNAMIC_DISPATCH(convert_rows)(from, to, rows);
}

void sum_and_round_rows(const Matrix& x, const Bf16Matrix& rounded, float* sums) {
  HWY_DYNAMIC_DISPATCH(sum_and_round)(x, rounded, sums);
}

void relu_backward(const AnyMatrix& y, const AnyMatrix& d_y, const AnyMatrix& d_x, Range rows,
                   float* sums) {
  HWY_DYNAMIC_DISPATCH(mask_rows)(y, d_y, d_x, rows, sums);
}

}  // namespace tolk::kernels
#endif
