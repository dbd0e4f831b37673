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
constexpr int64_t kInAWord = sizeof(uint32_t) / sizeof(Element);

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
    if constexpr (std::is_same_v<decltype(from.data), Element*>) {
      std::copy_n(from.row(i), from.columns, row);
    } else {
      sweep(from.columns, [&](auto place) HWY_ATTR { place.store(place.load(from.row(i)), row); });
    }
  }
}

// A word of each of some columns, from rows that follow each other in depth. A `second` is only
// read for bf16, and is null after an odd last row.
template <typename Element, typename Stored>
HWY_INLINE Vector word_of_columns(const Stored* first, const Stored* second, auto place) {
  if constexpr (std::is_same_v<Element, float>) {
    return place.load(first);
  } else {
    const Vector low = place.load(first);
    const Vector high = second != nullptr ? place.load(second) : all(0);
    const hn::RebindToUnsigned<Floats> words;
    const auto upper_half = [&](Vector values) HWY_ATTR {
      return hn::BitCast(words, std::is_same_v<Stored, Bf16> ? values : from_bf16(to_bf16(values)));
    };
    return hn::BitCast(Floats(), hn::Or(hn::ShiftRight<16>(upper_half(low)), upper_half(high)));
  }
}

constexpr int64_t kRowsAhead = 16;

// [depth, columns] -> panels [words, Width] that begin `panel_size` apart.
template <typename Element, int64_t Width>
HWY_NOINLINE void pack_columns(const auto from, float* panels, int64_t panel_size) {
  for (int64_t row = 0; row < from.rows; row += kInAWord<Element>, panels += Width) {
    const auto* first = from.row(row);
    const auto* second = row + 1 < from.rows ? from.row(row + 1) : nullptr;
    const auto* ahead = from.row(std::min(row + kRowsAhead, from.rows - 1));
    const auto* further = from.row(std::min(row + kRowsAhead + 1, from.rows - 1));
    const auto pack = [&](auto place, float* to) HWY_ATTR {
      hwy::Prefetch(ahead + place.at);
      if constexpr (kInAWord<Element> == 2) hwy::Prefetch(further + place.at);
      Whole{0}.store(word_of_columns<Element>(first, second, place), to);
    };
    float* panel = panels;
    int64_t column = 0;
    for (; column + Width <= from.columns; column += Width, panel += panel_size) {
      HWY_UNROLL(4) for (int64_t i = 0; i < Width; i += kLanes) pack(Whole{column + i}, panel + i);
    }
    sweep(from.columns - column, [&](auto place) HWY_ATTR {
      float* const to = panel + place.at;
      place.at += column;
      pack(place, to);
    });
  }
}

// The same for panels whose width is no multiple of a vector.
template <int64_t Width>
HWY_NOINLINE void pack_narrow_columns(const Matrix from, float* panels, int64_t panel_size) {
  for (int64_t row = 0; row < from.rows; ++row, panels += Width) {
    const float* ahead = from.row(std::min(row + kRowsAhead, from.rows - 1));
    for (int64_t column = 0; column < from.columns; column += 16) hwy::Prefetch(ahead + column);
    hwy::Prefetch(ahead + from.columns - 1);
    float* panel = panels;
    int64_t column = 0;
    for (; column + Width <= from.columns; column += Width, panel += panel_size)
      std::memcpy(panel, from.row(row) + column, Width * sizeof(float));
    std::copy(from.row(row) + column, from.row(row) + from.columns, panel);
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
