#pragma once

#include "ops/kernels/matrix.h"
#include "ops/tensor.h"

// From tensors to what the kernels take.
namespace tolk::ops::cpu {

// Floats. In inference, this is a tensor that the thread has used before and that nothing holds any
// more.
Tensor empty(at::IntArrayRef shape);

// Null for an undefined tensor.
template <typename Element = float>
Element* data(const Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  TORCH_CHECK(tensor.is_cpu() && tensor.scalar_type() == c10::CppTypeToScalarType<Element>::value);
  return static_cast<Element*>(tensor.mutable_data_ptr());  // inline, unlike data_ptr<Element>()
}

// The tensor itself if each row is contiguous, as in a slice of columns, and otherwise a copy.
// Borrowed, since counting references shows in the time of a step on one row.
inline c10::MaybeOwned<Tensor> with_dense_rows(const Tensor& matrix) {
  using Result = c10::MaybeOwned<Tensor>;
  return matrix.strides()[1] == 1 ? Result::borrowed(matrix)
                                  : Result::owned(matrix.clone(at::MemoryFormat::Contiguous));
}

template <typename Element = float>
kernels::MatrixView<Element> matrix_of(const Tensor& tensor) {
  return {data<Element>(tensor), tensor.sizes()[0], tensor.sizes()[1], tensor.strides()[0]};
}

inline kernels::Bf16Matrix bf16_matrix_of(const Tensor& tensor) {
  const auto [first, rows, columns, stride] = matrix_of<at::BFloat16>(tensor);
  return {reinterpret_cast<kernels::Bf16*>(first), rows, columns, stride};
}

// Of floats or bf16.
inline kernels::AnyMatrix any_matrix_of(const Tensor& tensor) {
  if (tensor.scalar_type() == at::kFloat) return matrix_of(tensor);
  return bf16_matrix_of(tensor);
}

// A matrix with dense rows, as floats or bf16. LibTorch's to() does not use the CPU's instruction.
Tensor as_type(const Tensor& matrix, at::ScalarType type);

}  // namespace tolk::ops::cpu
