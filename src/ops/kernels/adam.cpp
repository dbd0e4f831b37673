#include "ops/kernels/adam.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/adam.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {

void update(const AdamArrays arrays, const AdamStep step, Range elements) {
  sweep(elements.end - elements.begin, [&](auto place) HWY_ATTR {
    place.at += elements.begin;
    const Vector gradient = hn::Mul(place.load(arrays.gradient), all(step.gradient_scale));
    const Vector mean = hn::MulAdd(place.load(arrays.mean), all(step.beta1),
                                   hn::Mul(gradient, all(1 - step.beta1)));
    const Vector variance = hn::MulAdd(place.load(arrays.variance), all(step.beta2),
                                       hn::Mul(hn::Mul(gradient, gradient), all(1 - step.beta2)));
    const Vector deviation =
        hn::MulAdd(hn::Sqrt(variance), all(step.variance_correction), all(step.epsilon));
    const Vector decayed = hn::Mul(place.load(arrays.weight), all(step.weight_scale));
    place.store(hn::NegMulAdd(hn::Div(mean, deviation), all(step.rate), decayed), arrays.weight);
    place.store(mean, arrays.mean);
    place.store(variance, arrays.variance);
  });
}

double squares(const float* x, Range elements) {
  return long_dot(x + elements.begin, x + elements.begin, elements.end - elements.begin);
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(update);
HWY_EXPORT(squares);

void adam(const AdamArrays& arrays, const AdamStep& step, Range elements) {
  HWY_DYNAMIC_DISPATCH(update)(arrays, step, elements);
}

double sum_of_squares(const float* x, Range elements) {
  return HWY_DYNAMIC_DISPATCH(squares)(x, elements);
}

}  // namespace tolk::kernels
#endif
