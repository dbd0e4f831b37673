// Quantising inputs, and the instructions that multiply them.
#if defined(TOLK_INT8_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TOLK_INT8_INL_H
#undef TOLK_INT8_INL_H
#else
#define TOLK_INT8_INL_H
#endif

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ops/kernels/packed.h"
#include "ops/kernels/simd-inl.h"

#if HWY_ARCH_ARM_A64
#include <sys/auxv.h>
#endif

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {

using Ints = hn::Repartition<int32_t, Floats>;
using Shorts = hn::Repartition<int16_t, Floats>;
using SignedBytes = hn::Repartition<int8_t, Floats>;
using Bytes = hn::Repartition<uint8_t, Floats>;

// sum + the dot products of four inputs and four weights in each lane. In assembly, because
// Highway has them only in sets that Cascade Lake, Alder Lake and Graviton 2 lack other parts of.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
constexpr bool kMayHaveDots = true;
constexpr bool kDotsAreSigned = false;
inline bool cpu_has_dots() {
  return kLanes == 16 ? __builtin_cpu_supports("avx512vnni") : __builtin_cpu_supports("avxvnni");
}
HWY_INLINE hn::Vec<Ints> add_dots(hn::Vec<Ints> sum, hn::Vec<Bytes> inputs,
                                  hn::Vec<SignedBytes> weights) {
#if HWY_TARGET == HWY_AVX2
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(inputs.raw), "x"(weights.raw));
#else
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(inputs.raw), "v"(weights.raw));
#endif
  return sum;
}
#elif HWY_TARGET_IS_NEON && HWY_ARCH_ARM_A64
constexpr bool kMayHaveDots = true;
constexpr bool kDotsAreSigned = true;
inline bool cpu_has_dots() {
  static const bool has = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  return has;
}
HWY_INLINE hn::Vec<Ints> add_dots(hn::Vec<Ints> sum, hn::Vec<Bytes> inputs,
                                  hn::Vec<SignedBytes> weights) {
  asm(".arch armv8.2-a+dotprod+fp16+bf16+crypto\n\tsdot %0.4s, %1.16b, %2.16b"
      : "+w"(sum.raw)
      : "w"(weights.raw), "w"(inputs.raw));
  return sum;
}
#else
constexpr bool kMayHaveDots = false;
constexpr bool kDotsAreSigned = false;
inline bool cpu_has_dots() { return false; }
hn::Vec<Ints> add_dots(hn::Vec<Ints> sum, hn::Vec<Bytes> inputs, hn::Vec<SignedBytes> weights);
#endif

// Given the intrinsic, GCC copies each sum after adding to it, and runs out of registers.
HWY_INLINE void add_in_place(hn::Vec<Shorts>& sum, hn::Vec<Shorts> term) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm volatile("vpaddw %1, %0, %0" : "+v"(sum.raw) : "v"(term.raw));
#else
  sum = hn::Add(sum, term);
#endif
}

// In every lane. Only as a float are they spread by the load alone.
HWY_INLINE hn::Vec<Bytes> four_inputs(const uint8_t* bytes) {
  float four = 0;
  std::memcpy(&four, bytes, sizeof(four));
  return hn::BitCast(Bytes(), all(four));
}

// The size of the steps in which a row's largest element is `most`.
HWY_INLINE float unit_of_row(const float* x, int64_t size, int most) {
  Vector tops = all(0);
  sweep(size, [&](auto place) HWY_ATTR { tops = hn::Max(tops, hn::Abs(place.load(x))); });
  return std::max(max_of(tops) / static_cast<float>(most), 1e-30F);
}

// The smallest step with which no 16-bit sum overflows.
HWY_INLINE float unit_for_short_sums(const float* x, int64_t size, float largest_norm) {
  // Of four inputs, the first two go into one 16-bit sum and the others into another.
  const auto in_first_sum = hn::RebindMask(
      Floats(), hn::Eq(hn::And(hn::Iota(Ints(), 0), hn::Set(Ints(), 2)), hn::Zero(Ints())));
  float squares = 0;
  for (int64_t first = 0; first < size; first += kGroupInputs) {
    Vector sum = all(0);
    sweep(HWY_MIN(kGroupInputs, size - first), [&](auto place) HWY_ATTR {
      const Vector value = place.load(x + first);
      sum = hn::MulAdd(value, value, sum);
    });
    squares = std::max({sum_of(hn::IfThenElseZero(in_first_sum, sum)),
                        sum_of(hn::IfThenZeroElse(in_first_sum, sum)), squares});
  }
  constexpr float kRoundingNorm = 3;  // 32 errors of at most a half
  return std::sqrt(squares) /
         ((std::numeric_limits<int16_t>::max() / largest_norm) - kRoundingNorm);
}

// bytes = round(x / unit) + shift, and signed if there is no shift.
template <bool Signed>
HWY_INLINE void quantize_row(const float* x, int64_t size, float unit, int shift, uint8_t* row) {
  using Byte = std::conditional_t<Signed, int8_t, uint8_t>;
  const hn::Repartition<Byte, Floats> whole;
  const hn::Rebind<Byte, Floats> narrow;
  auto* const bytes = reinterpret_cast<Byte*>(row);
  const auto rounded =
      [x, factor = all(1 / unit), offset = all(static_cast<float>(shift))](auto place)
          HWY_ATTR { return hn::NearestInt(hn::MulAdd(place.load(x), factor, offset)); };
  int64_t at = 0;
  for (; at + (4 * kLanes) <= size; at += 4 * kLanes) {
    const auto two = [&](int64_t first) HWY_ATTR {
      return hn::OrderedDemote2To(Shorts(), rounded(Whole{first}), rounded(Whole{first + kLanes}));
    };
    hn::StoreU(hn::OrderedDemote2To(whole, two(at), two(at + (2 * kLanes))), whole, bytes + at);
  }
  sweep(size - at, [&](auto place) HWY_ATTR {
    place.at += at;
    hn::StoreU(hn::DemoteTo(narrow, rounded(place)), narrow, bytes + place.at);
  });
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
