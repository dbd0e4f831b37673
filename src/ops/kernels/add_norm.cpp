#include "ops/kernels/add_norm.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/add_norm.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {

class Dropper {
 public:
  explicit Dropper(const DropoutMask& mask)
      : threshold_(static_cast<uint32_t>(std::ldexp(mask.rate, 32))),
        scale_(static_cast<float>(1 / (1 - mask.rate))),
        low_key_(static_cast<uint32_t>(mask.seed)),
        high_key_(static_cast<uint32_t>(mask.seed >> 32)) {}

  // `x` holds the elements from `index` on.
  HWY_INLINE Vector operator()(Vector x, int64_t index) const {
    if (threshold_ == 0) return x;
    const hn::RebindToUnsigned<Floats> words;
    // Two rounds of multiply and shift, with half of the seed going into each.
    auto bits = hn::Iota(words, static_cast<uint32_t>(index) + low_key_);
    bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), hn::Set(words, 0x7FEB352D));
    bits = hn::Xor(bits, hn::Set(words, high_key_));
    bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<15>(bits)), hn::Set(words, 0x846CA68B));
    const auto dropped = hn::RebindMask(Floats(), hn::Lt(bits, hn::Set(words, threshold_)));
    return hn::IfThenZeroElse(dropped, hn::Mul(x, all(scale_)));
  }

 private:
  uint32_t threshold_;
  float scale_;
  uint32_t low_key_;
  uint32_t high_key_;
};

void drop(const Matrix x, const Matrix y, const DropoutMask& mask, Range rows) {
  const Dropper dropper(mask);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t index = mask.first_index(row, x.columns);
    sweep(x.columns, [&](auto place) HWY_ATTR {
      place.store(dropper(place.load(x.row(row)), index + place.at), y.row(row));
    });
  }
}

void forward(const AddNormForward pass, Range rows) {
  const Dropper dropper(pass.mask);
  const auto width = static_cast<float>(pass.width);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t first = row * pass.width;
    const int64_t index = pass.mask.first_index(row, pass.width);
    float* sum = pass.sum + first;
    Vector total = all(0);
    sweep(pass.width, [&](auto place) HWY_ATTR {
      const Vector update = dropper(place.load(pass.update + first), index + place.at);
      const Vector value = hn::Add(place.load(pass.residual + first), update);
      place.store(value, sum);
      total = hn::Add(total, value);
    });
    const float mean = pass.centres ? sum_of(total) / width : 0;

    Vector squares = all(0);
    sweep(pass.width, [&](auto place) HWY_ATTR {
      const Vector centred = place.beyond_end(hn::Sub(place.load(sum), all(mean)), 0);
      squares = hn::MulAdd(centred, centred, squares);
    });
    const float scale = 1 / std::sqrt((sum_of(squares) / width) + static_cast<float>(pass.epsilon));

    sweep(pass.width, [&](auto place) HWY_ATTR {
      const Vector unit = hn::Mul(hn::Sub(place.load(sum), all(mean)), all(scale));
      const Vector bias = pass.bias != nullptr ? place.load(pass.bias) : all(0);
      place.store(hn::MulAdd(unit, place.load(pass.gain), bias), pass.normed + first);
    });
    pass.moments[2 * row] = mean;
    pass.moments[(2 * row) + 1] = scale;
  }
}

// With u the standardised sum and g = gain * d_normed: d_sum += (g - mean(g) - u mean(g u)) / σ.
void backward(const AddNormBackward pass, Range rows, float* d_gain, float* d_bias) {
  const Dropper dropper(pass.mask);
  const auto width = static_cast<float>(pass.width);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t first = row * pass.width;
    const int64_t index = pass.mask.first_index(row, pass.width);
    const Vector mean = all(pass.moments[2 * row]);
    const Vector scale = all(pass.moments[(2 * row) + 1]);
    const auto unit_at = [&](auto place) HWY_ATTR {
      return hn::Mul(hn::Sub(place.load(pass.sum + first), mean), scale);
    };
    Vector total = all(0);
    Vector along_unit = all(0);
    sweep(pass.width, [&](auto place) HWY_ATTR {
      const Vector unit = unit_at(place);
      const Vector d_normed = place.load(pass.d_normed + first);
      const Vector d_unit = hn::Mul(d_normed, place.load(pass.gain));
      total = hn::Add(total, d_unit);
      along_unit = hn::MulAdd(d_unit, unit, along_unit);
      place.store(hn::MulAdd(d_normed, unit, place.load(d_gain)), d_gain);
      place.store(hn::Add(d_normed, place.load(d_bias)), d_bias);
    });
    total = all(pass.centres ? sum_of(total) / width : 0);
    along_unit = all(sum_of(along_unit) / width);

    sweep(pass.width, [&](auto place) HWY_ATTR {
      const Vector centred =
          hn::MulSub(place.load(pass.d_normed + first), place.load(pass.gain), total);
      Vector d_sum = hn::Mul(hn::NegMulAdd(unit_at(place), along_unit, centred), scale);
      if (pass.d_sum != nullptr) d_sum = hn::Add(d_sum, place.load(pass.d_sum + first));
      place.store(d_sum, pass.d_residual + first);
      if (pass.mask.rate > 0) place.store(dropper(d_sum, index + place.at), pass.d_update + first);
    });
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(drop);
HWY_EXPORT(forward);
HWY_EXPORT(backward);

void dropout(const Matrix& x, const Matrix& y, const DropoutMask& mask, Range rows) {
  HWY_DYNAMIC_DISPATCH(drop)(x, y, mask, rows);
}

void add_norm(const AddNormForward& pass, Range rows) { HWY_DYNAMIC_DISPATCH(forward)(pass, rows); }

void add_norm_backward(const AddNormBackward& pass, Range rows, float* d_gain, float* d_bias) {
  HWY_DYNAMIC_DISPATCH(backward)(pass, rows, d_gain, d_bias);
}

}  // namespace tolk::kernels
#endif
