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

// The KV cache is too large for the processor's, and its rows are scattered. So four rows are read
// from end to end while the next four are fetched. Reading down a column of many would be slow, as
// rows of 4 KiB all fall into one set of the first-level cache.
HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

using SlotList = std::span<const int64_t>;

using FourRows = std::array<const float*, 4>;

// Past the end of the list, its last row stands in.
HWY_INLINE FourRows four_rows(const Matrix& cache, SlotList slots, int64_t first) {
  FourRows rows{};
  HWY_UNROLL(4) for (int i = 0; i < 4; ++i) {
    rows[i] = cache.row(slots[HWY_MIN(first + i, std::ssize(slots) - 1)]);
  }
  return rows;
}

HWY_INLINE void fetch(const FourRows& rows, int64_t first, int64_t size) {
  constexpr int64_t kLineFloats = 16;
  for (int64_t at = first; at < first + size; at += kLineFloats) {
    HWY_UNROLL(4) for (const float* row : rows) hwy::Prefetch(row + at);
  }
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
HWY_INLINE void four_dots(const float* query, const FourRows& keys, int64_t first, int64_t size,
                          float* dots) {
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

// output += Σ p v over four values.
HWY_INLINE void add_four_values(const float* p, const FourRows& values, int64_t first, int64_t size,
                                float* output) {
  const Vector weights[4] = {all(p[0]), all(p[1]), all(p[2]), all(p[3])};  // NOLINT(*-c-arrays)
  sweep(size, [&](auto place) HWY_ATTR {
    Vector sum = place.load(output);
    HWY_UNROLL(4) for (int i = 0; i < 4; ++i) {
      sum = hn::MulAdd(weights[i], place.load(values[i] + first), sum);  // NOLINT(*-c-arrays)
    }
    place.store(sum, output);
  });
}

}  // namespace

void attend_cached(const AttentionRows& all_rows, int64_t heads, const Slots& visible,
                   const Matrix& routing, Range queries) {
  const AttentionRows rows = all_rows;  // a copy, which stores cannot alias
  const int64_t d_k = rows.queries.columns / heads;
  const int64_t d_v = rows.output.columns / heads;
  const int64_t head_step = rows.keys.columns == rows.queries.columns ? 1 : 0;
  const float scale = 1 / std::sqrt(static_cast<float>(d_k));
  const auto slots_of = [&](int64_t row) HWY_ATTR {
    return SlotList(visible.slots + visible.offsets[row], visible.slots + visible.offsets[row + 1]);
  };
  thread_local std::vector<float> memory;
  const Matrix routes = routing;
  for (int64_t row = queries.begin; row < queries.end; ++row) {
    const SlotList slots = slots_of(row);
    const int64_t count = std::ssize(slots);
    const int64_t padded = round_up(count, kLanes);
    if (std::ssize(memory) < heads * padded) memory.resize(heads * padded);
    const Matrix p{memory.data(), heads, padded, padded};
    for (int64_t j = 0; j < count; j += 4) {
      const FourRows keys = four_rows(rows.keys, slots, j);
      const FourRows ahead =
          j + 4 < count ? four_rows(rows.keys, slots, j + 4) : four_rows(rows.values, slots, 0);
      for (int64_t head = 0; head < heads; ++head) {
        if (!is_routed_to(routes, row, head)) continue;
        fetch(ahead, head * head_step * d_k, d_k);
        four_dots(rows.queries.row(row) + (head * d_k), keys, head * head_step * d_k, d_k,
                  p.row(head) + j);
      }
    }
    for (int64_t head = 0; head < heads; ++head) {
      if (!is_routed_to(routes, row, head)) continue;
      add_biases(rows.distance_bias, head, count - 1, count, scale, p.row(head));
      softmax(p.row(head), padded, {0, count}, scale, quick_exp);
    }
    float* const output = rows.output.row(row);
    std::fill_n(output, rows.output.columns, 0.0F);
    const SlotList next = slots_of(HWY_MIN(row + 1, queries.end - 1));
    for (int64_t j = 0; j < count; j += 4) {
      const FourRows values = four_rows(rows.values, slots, j);
      const FourRows ahead =
          j + 4 < count ? four_rows(rows.values, slots, j + 4) : four_rows(rows.keys, next, 0);
      for (int64_t head = 0; head < heads; ++head) {
        if (!is_routed_to(routes, row, head)) continue;
        fetch(ahead, head * head_step * d_v, d_v);
        add_four_values(p.row(head) + j, values, head * head_step * d_v, d_v,
                        output + (head * d_v));
      }
    }
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(attend_cached);

void cached_attention(const AttentionRows& rows, int64_t heads, const Slots& visible,
                      const Matrix& routing, Range queries) {
  HWY_DYNAMIC_DISPATCH(attend_cached)(rows, heads, visible, routing, queries);
}

}  // namespace tolk::kernels
#endif
