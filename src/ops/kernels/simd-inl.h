// What the kernels share. Highway includes it once for each instruction set, hence the guard.
#if defined(TOLK_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TOLK_SIMD_INL_H
#undef TOLK_SIMD_INL_H
#else
#define TOLK_SIMD_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <cstdint>
#include <limits>
#include <numbers>

#include "ops/kernels/matrix.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr int64_t kLanes = hn::MaxLanes(Floats());
constexpr bool kHas32Registers = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3);
constexpr float kMinusInfinity = -std::numeric_limits<float>::infinity();

constexpr int64_t round_up(int64_t size, int64_t unit) { return (size + unit - 1) / unit * unit; }

HWY_INLINE Vector all(float value) { return hn::Set(Floats(), value); }
HWY_INLINE float sum_of(Vector vector) { return hn::ReduceSum(Floats(), vector); }
HWY_INLINE float max_of(Vector vector) { return hn::ReduceMax(Floats(), vector); }

// As many bf16 as a Vector has floats.
using Halves = hn::Rebind<uint16_t, Floats>;

HWY_INLINE hn::Vec<Halves> to_bf16(Vector x) {
  return hn::BitCast(Halves(), hn::DemoteTo(hn::Rebind<hwy::bfloat16_t, Floats>(), x));
}
HWY_INLINE Vector from_bf16(hn::Vec<Halves> x) {
  return hn::PromoteTo(Floats(), hn::BitCast(hn::Rebind<hwy::bfloat16_t, Floats>(), x));
}

// A place in an array: a whole vector, or the few elements at its end.
struct Whole {
  int64_t at;
  HWY_INLINE Vector load(const float* array) const { return hn::LoadU(Floats(), array + at); }
  HWY_INLINE void store(Vector value, float* array) const {
    hn::StoreU(value, Floats(), array + at);
  }
  HWY_INLINE Vector load(const Bf16* array) const {
    return from_bf16(hn::LoadU(Halves(), reinterpret_cast<const uint16_t*>(array) + at));
  }
  HWY_INLINE void store(Vector value, Bf16* array) const {
    hn::StoreU(to_bf16(value), Halves(), reinterpret_cast<uint16_t*>(array) + at);
  }
  HWY_INLINE static Vector beyond_end(Vector value, float /*filler*/) { return value; }
};

struct Rest {
  int64_t at;
  size_t count;
  HWY_INLINE Vector load(const float* array) const {
    return hn::LoadN(Floats(), array + at, count);
  }
  HWY_INLINE void store(Vector value, float* array) const {
    hn::StoreN(value, Floats(), array + at, count);
  }
  HWY_INLINE Vector load(const Bf16* array) const {
    return from_bf16(hn::LoadN(Halves(), reinterpret_cast<const uint16_t*>(array) + at, count));
  }
  HWY_INLINE void store(Vector value, Bf16* array) const {
    hn::StoreN(to_bf16(value), Halves(), reinterpret_cast<uint16_t*>(array) + at, count);
  }
  // Loads give 0 beyond the end; a reduction may need something else there.
  HWY_INLINE Vector beyond_end(Vector value, float filler) const {
    return hn::IfThenElse(hn::FirstN(Floats(), count), value, all(filler));
  }
};

// Calls visit(place) along an array, so that one body serves every length.
HWY_INLINE void sweep(int64_t size, const auto& visit) {
  int64_t at = 0;
  for (; at + kLanes <= size; at += kLanes) visit(Whole{at});
  if (at < size) visit(Rest{at, static_cast<size_t>(size - at)});
}

// exp(x) for x <= 0. Tiny results become 0, since denormals would slow the next GEMM.
HWY_INLINE Vector exp_or_zero(Vector x) {
  const Vector floor = all(-50);
  return hn::IfThenZeroElse(hn::Lt(x, floor), hn::Exp(Floats(), hn::Max(floor, x)));
}

// exp(x) for x <= 0, to 3 parts in a million, in half the time: 2^n by its bits, times a Taylor
// series for the rest.
HWY_INLINE Vector quick_exp(Vector x) {
  const hn::RebindToSigned<Floats> words;
  const Vector rounder = all(0x1.8p23F);  // a sum with this has the nearest integer in its low bits
  const Vector power = hn::Mul(hn::Max(all(-60), x), all(std::numbers::log2e_v<float>));
  const Vector whole = hn::Add(power, rounder);
  const Vector rest = hn::Sub(power, hn::Sub(whole, rounder));
  Vector series = all(0.0013333558F);
  HWY_UNROLL(5)
  for (const float term :
       {0.0096181291F, 0.055504109F, 0.24022651F, std::numbers::ln2_v<float>, 1.0F}) {
    series = hn::MulAdd(series, rest, all(term));
  }
  return hn::BitCast(
      Floats(), hn::Add(hn::BitCast(words, series), hn::ShiftLeft<23>(hn::BitCast(words, whole))));
}

// softmax(scale * x) over the `visible` elements, and 0 for the rest. `size` is a multiple of the
// vector's length.
HWY_INLINE void softmax(float* x, int64_t size, Range visible, float scale, const auto& exp) {
  const hn::RebindToUnsigned<Floats> words;
  const auto score_at = [&](int64_t at) HWY_ATTR {
    // Places before the range wrap round, so one comparison finds both of its ends.
    const auto places = hn::Iota(words, static_cast<uint32_t>(at - visible.begin));
    const auto is_visible = hn::Lt(places, hn::Set(words, visible.end - visible.begin));
    return hn::IfThenElse(hn::RebindMask(Floats(), is_visible), Whole{at}.load(x),
                          all(kMinusInfinity));
  };
  const int64_t first = visible.begin & -kLanes;
  Vector top = all(kMinusInfinity);
  for (int64_t at = first; at < visible.end; at += kLanes) top = hn::Max(top, score_at(at));
  top = hn::MaxOfLanes(Floats(), top);
  Vector total = all(0);
  for (int64_t at = first; at < visible.end; at += kLanes) {
    const Vector power = exp(hn::Mul(hn::Sub(score_at(at), top), all(scale)));
    Whole{at}.store(power, x);
    total = hn::Add(total, power);
  }
  const Vector share = hn::Div(all(1), hn::SumOfLanes(Floats(), total));
  for (int64_t at = 0; at < size; at += kLanes) {
    const bool has_powers = first <= at && at < visible.end;
    Whole{at}.store(has_powers ? hn::Mul(Whole{at}.load(x), share) : all(0), x);
  }
}

HWY_INLINE float dot(const float* a, const float* b, int64_t size) {
  Vector total = all(0);
  sweep(size,
        [&](auto place) HWY_ATTR { total = hn::MulAdd(place.load(a), place.load(b), total); });
  return sum_of(total);
}

// Σ term(place) over a long array: short sums in float, and their sum in double.
HWY_INLINE double long_sum(int64_t size, const auto& term) {
  constexpr int64_t kBlock = 1024;
  double total = 0;
  for (int64_t first = 0; first < size; first += kBlock) {
    Vector sum = all(0);
    sweep(HWY_MIN(kBlock, size - first), [&](auto place) HWY_ATTR {
      place.at += first;
      sum = hn::Add(sum, place.beyond_end(term(place), 0));
    });
    total += sum_of(sum);
  }
  return total;
}

HWY_INLINE double long_dot(const float* a, const float* b, int64_t size) {
  return long_sum(size, [&](auto place) HWY_ATTR { return hn::Mul(place.load(a), place.load(b)); });
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
