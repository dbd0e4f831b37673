#include <hwy/cache_control.h>

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "ops/kernels/attention.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/cached_attention.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/simd-inl.h"

// The cache is too large for the processor's, and its rows are scattered. So a row's values are
// fetched while its keys are read, and the next row's keys while its values are.
HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

using SlotList = std::span<const int64_t>;

HWY_INLINE void fetch(const float* first, int64_t size) {
  constexpr int64_t kLineFloats = 16;
  for (int64_t at = 0; at < size; at += kLineFloats) hwy::Prefetch(first + at);
}

// The sum of a vector's blocks of four lanes.
template <typename Tag>
HWY_INLINE auto fold_blocks(Tag tag, hn::Vec<Tag> vector) {
  if constexpr (hn::MaxLanes(tag) == 4) {
    return vector;
  } else {
    const hn::Half<Tag> half;
    return fold_blocks(half, hn::Add(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  }
}

// Adding up a vector's lanes costs more than a head's products, so four keys share that work.
HWY_INLINE void four_dots(const float* query, const std::array<const float*, 4>& keys,
                          int64_t first, int64_t size, float* dots) {
  Vector sums[4] = {all(0), all(0), all(0), all(0)};  // NOLINT(*-c-arrays)
  sweep(size, [&](auto place) HWY_ATTR {
    HWY_UNROLL(4) for (int i = 0; i < 4; ++i) {
      // NOLINTNEXTLINE(*-c-arrays)
      sums[i] = hn::MulAdd(place.load(query), place.load(keys[i] + first), sums[i]);
    }
  });
  const auto merge = [](Vector a, Vector b) HWY_ATTR {
    return hn::Add(hn::InterleaveLower(Floats(), a, b), hn::InterleaveUpper(Floats(), a, b));
  };
  hn::StoreU(fold_blocks(Floats(), merge(merge(sums[0], sums[2]), merge(sums[1], sums[3]))),
             hn::Full128<float>(), dots);
}

// Width vectors of Σ p v, from `place` on.
template <int Width>
HWY_INLINE void mix_values(const float* p, const Matrix& values, SlotList slots, auto place,
                           float* output, const Matrix& keys, SlotList next) {
  Vector sums[Width];  // NOLINT(*-c-arrays)
  HWY_UNROLL(4) for (Vector& sum : sums) sum = all(0);
  for (size_t j = 0; j < slots.size(); ++j) {
    if (j < next.size()) fetch(keys.row(next[j]) + place.at, Width * kLanes);
    HWY_UNROLL(4) for (int i = 0; i < Width; ++i) {
      sums[i] = hn::MulAdd(all(p[j]), place.load(values.row(slots[j]) + (i * kLanes)), sums[i]);
    }
  }
  HWY_UNROLL(4) for (int i = 0; i < Width; ++i) place.store(sums[i], output + (i * kLanes));
}

}  // namespace

void attend_cached(const AttentionRows& all_rows, int64_t heads, const Slots& visible,
                   Range queries) {
  const AttentionRows rows = all_rows;  // a copy, which stores cannot alias
  const int64_t d_k = rows.queries.columns / heads;
  const int64_t d_v = rows.output.columns / heads;
  const int64_t head_step = rows.keys.columns == rows.queries.columns ? 1 : 0;
  const float scale = 1 / std::sqrt(static_cast<float>(d_k));
  const auto slots_of = [&](int64_t row) HWY_ATTR {
    return row < queries.end ? SlotList(visible.slots + visible.offsets[row],
                                        visible.slots + visible.offsets[row + 1])
                             : SlotList();
  };
  thread_local std::vector<float> memory;
  for (int64_t row = queries.begin; row < queries.end; ++row) {
    const SlotList slots = slots_of(row);
    const int64_t count = std::ssize(slots);
    const int64_t padded = round_up(count, kLanes);
    if (std::ssize(memory) < heads * padded) memory.resize(heads * padded);
    const Matrix p{memory.data(), heads, padded, padded};
    for (int64_t j = 0; j < count; j += 4) {
      std::array<const float*, 4> keys{};
      HWY_UNROLL(4) for (int i = 0; i < 4; ++i) {
        const int64_t slot = slots[HWY_MIN(j + i, count - 1)];
        keys[i] = rows.keys.row(slot);
        fetch(rows.values.row(slot), rows.values.columns);
      }
      for (int64_t head = 0; head < heads; ++head) {
        four_dots(rows.queries.row(row) + (head * d_k), keys, head * head_step * d_k, d_k,
                  p.row(head) + j);
      }
    }
    for (int64_t head = 0; head < heads; ++head) {
      add_biases(rows.distance_bias, head, count - 1, count, scale, p.row(head));
      softmax(p.row(head), padded, count, scale, quick_exp);
    }
    const SlotList next = slots_of(row + 1);
    for (int64_t head = 0; head < heads; ++head) {
      const Matrix keys = rows.keys.slice_columns({head * head_step * d_k, rows.keys.columns});
      const Matrix values =
          rows.values.slice_columns({head * head_step * d_v, rows.values.columns});
      float* output = rows.output.row(row) + (head * d_v);
      int64_t at = 0;
      for (; at + (4 * kLanes) <= d_v; at += 4 * kLanes) {
        mix_values<4>(p.row(head), values, slots, Whole{at}, output, keys, next);
      }
      sweep(d_v - at, [&](auto place) HWY_ATTR {
        place.at += at;
        mix_values<1>(p.row(head), values, slots, place, output, keys, next);
      });
    }
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(attend_cached);

void cached_attention(const AttentionRows& rows, int64_t heads, const Slots& visible,
                      Range queries) {
  HWY_DYNAMIC_DISPATCH(attend_cached)(rows, heads, visible, queries);
}

}  // namespace tolk::kernels
#endif
