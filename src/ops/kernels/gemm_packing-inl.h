// Copies a GEMM's operands into the order in which its tiles read them. Both types are handled as
// 32-bit words along the depth: one float, or a pair of bf16 with a zero after an odd last one.
#if defined(TOLK_GEMM_PACKING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TOLK_GEMM_PACKING_INL_H
#undef TOLK_GEMM_PACKING_INL_H
#else
#define TOLK_GEMM_PACKING_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <type_traits>

#include "ops/kernels/small_gemm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {

template <typename Element>
constexpr int64_t kInAWord = sizeof(float) / sizeof(Element);

template <typename Element>
constexpr int64_t words_for(int64_t depth) {
  return (depth + kInAWord<Element> - 1) / kInAWord<Element>;
}

// [rows, depth] -> [rows, words]
template <typename Element>
void copy_as_words(const auto from, const Matrix to) {
  for (int64_t i = 0; i < from.rows; ++i) {
    to.row(i)[words_for<Element>(from.columns) - 1] = 0;
    auto* row = reinterpret_cast<Element*>(to.row(i));
    sweep(from.columns, [&](auto place) HWY_ATTR { place.store(place.load(from.row(i)), row); });
  }
}

// Word `k` of some columns of a matrix [depth, columns].
template <typename Element>
HWY_INLINE Vector word_of_columns(const auto& from, int64_t k, auto place) {
  if constexpr (std::is_same_v<Element, float>) {
    return place.load(from.row(k));
  } else {
    const hn::RebindToUnsigned<Floats> words;
    const auto half = [&](int64_t row) HWY_ATTR {
      if (row == from.rows) return hn::Zero(words);
      const Vector values = place.load(from.row(row));
      if constexpr (std::is_same_v<decltype(from.data), Bf16*>) {
        return hn::ShiftRight<16>(hn::BitCast(words, values));
      } else {
        return hn::PromoteTo(words, to_bf16(values));
      }
    };
    return hn::BitCast(Floats(), hn::Or(half(2 * k), hn::ShiftLeft<16>(half((2 * k) + 1))));
  }
}

// [depth, columns] -> panels [words, Width] that begin `panel_size` apart.
template <typename Element, int64_t Width>
void pack_columns(const auto from, float* panels, int64_t panel_size) {
  constexpr int64_t kRowsAhead = 8;
  for (int64_t k = 0; k < words_for<Element>(from.rows); ++k) {
    const auto* ahead = from.row(std::min((k + kRowsAhead) * kInAWord<Element>, from.rows - 1));
    sweep(from.columns, [&](auto place) HWY_ATTR {
      hwy::Prefetch(ahead + place.at);
      const auto at = static_cast<uint64_t>(place.at);
      Whole{static_cast<int64_t>(at % Width)}.store(
          word_of_columns<Element>(from, k, place),
          panels + (at / Width * panel_size) + (k * Width));
    });
  }
}

// The same from [columns, depth]. `spare` has room for one panel.
template <typename Element, int64_t Width>
void pack_rows(const auto from, float* panels, int64_t panel_size, float* spare) {
  const int64_t words = words_for<Element>(from.columns);
  for (int64_t first = 0; first < from.rows; first += Width, panels += panel_size) {
    const auto rows = from.slice_rows({first, std::min(first + Width, from.rows)});
    if constexpr (std::is_same_v<decltype(rows.data), float*> && std::is_same_v<Element, float>) {
      transpose(rows, {panels, words, Width, Width});
    } else {
      const Matrix rounded{spare, rows.rows, words, words};
      copy_as_words<Element>(rows, rounded);
      transpose(rounded, {panels, words, Width, Width});
    }
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
