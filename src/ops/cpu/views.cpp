#include "ops/cpu/views.h"

#include <c10/core/InferenceMode.h>

#include "ops/cpu/threaded/threaded.h"

namespace tolk::ops::cpu {

// Making a tensor costs a step on one row as much as using it, and a new one is not in the cache.
Tensor empty(at::IntArrayRef shape) {
  struct Buffer {
    Tensor tensor;
    int64_t capacity;
  };
  constexpr size_t kMostBuffers = 32;
  thread_local std::vector<Buffer> buffers;  // the smallest first
  if (!c10::InferenceMode::is_enabled()) return at::detail::empty_cpu(shape, at::kFloat);

  const int64_t size = c10::multiply_integers(shape);
  auto outgrown = buffers.end();
  for (auto buffer = buffers.begin(); buffer != buffers.end(); ++buffer) {
    if (buffer->tensor.use_count() > 1 || buffer->tensor.storage().use_count() > 1) continue;
    if (buffer->capacity >= size) {
      buffer->tensor.unsafeGetTensorImpl()->set_sizes_contiguous(shape);
      return buffer->tensor;
    }
    outgrown = buffer;
  }
  if (outgrown != buffers.end()) buffers.erase(outgrown);
  const Tensor tensor = at::detail::empty_cpu(shape, at::kFloat);
  if (buffers.size() < kMostBuffers) {
    buffers.insert(std::ranges::upper_bound(buffers, size, {}, &Buffer::capacity), {tensor, size});
  }
  return tensor;
}

Tensor as_type(const Tensor& matrix, at::ScalarType type) {
  if (matrix.scalar_type() == type) return matrix;
  Tensor result = at::detail::empty_cpu(matrix.sizes(), type);
  threaded::convert(any_matrix_of(matrix), any_matrix_of(result));
  return result;
}

}  // namespace tolk::ops::cpu
