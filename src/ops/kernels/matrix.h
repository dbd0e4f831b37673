#pragma once

#include <cstdint>
#include <utility>
#include <variant>

// Kernels see raw pointers and run on one thread. Highway compiles each for several instruction
// sets, and picks the best when the program runs.
namespace tolk::kernels {

struct Range {
  int64_t begin;
  int64_t end;
};

// Rows whose elements are contiguous.
template <typename Element>
struct MatrixView {
  Element* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;  // from one row to the next, in elements

  Element* row(int64_t index) const { return data + (index * stride); }
  MatrixView slice_rows(Range range) const {
    return {row(range.begin), range.end - range.begin, columns, stride};
  }
  MatrixView slice_columns(Range range) const {
    return {data + range.begin, rows, range.end - range.begin, stride};
  }
};

// The upper half of a float.
enum class Bf16 : uint16_t {};

using Matrix = MatrixView<float>;
using Bf16Matrix = MatrixView<Bf16>;
using AnyMatrix = std::variant<Matrix, Bf16Matrix>;

// Rows and columns.
inline std::pair<int64_t, int64_t> shape_of(const AnyMatrix& matrix) {
  return std::visit([](const auto& all) { return std::pair(all.rows, all.columns); }, matrix);
}

}  // namespace tolk::kernels
