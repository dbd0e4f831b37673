// Into and out of the layout of packed.h.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "ops/kernels/packed.h"

namespace tolk::kernels {
namespace {

constexpr size_t kWordBytes = 4;

// Returns the squared norm of the larger of the group's two 16-bit sums, and adds to `total`.
int pack_group(const std::array<int8_t, kGroupInputs>& weights, int input_shift, std::byte* line,
               int32_t& total) {
  std::array<int, 2> sums{};
  std::array<int, 2> squares{};
  for (int64_t k = 0; k < kGroupInputs; k += 4) {
    std::memcpy(line + ((1 + (k / 4)) * kLineBytes), &weights[k], kWordBytes);
    for (int64_t half = 0; half < 2; ++half) {
      const int8_t first = weights[k + (2 * half)];
      const int8_t second = weights[k + (2 * half) + 1];
      sums[half] += first + second;
      squares[half] += (first * first) + (second * second);
    }
  }
  const std::array starts{static_cast<int16_t>(-input_shift * sums[0]),
                          static_cast<int16_t>(-input_shift * sums[1])};
  std::memcpy(line, starts.data(), kWordBytes);
  total += sums[0] + sums[1];
  return std::max(squares[0], squares[1]);
}

}  // namespace

void pack_floats(const Matrix& weights, const Panels& panels, Range outputs) {
  for (int64_t output = outputs.begin; output < outputs.end; ++output) {
    auto* line = reinterpret_cast<float*>(panels.first_of(output));
    for (int64_t k = 0; k < weights.columns; ++k, line += kPanelOutputs) {
      *line = output < weights.rows ? weights.row(output)[k] : 0;
    }
  }
}

float pack_bytes(const MatrixView<int8_t>& weights, const Panels& panels, Range outputs) {
  int largest = 1;
  for (int64_t output = outputs.begin; output < outputs.end; ++output) {
    std::byte* line = panels.first_of(output);
    int32_t total = 0;
    for (int64_t k = 0; k < weights.columns; k += kGroupInputs, line += kGroupLines * kLineBytes) {
      std::array<int8_t, kGroupInputs> group{};
      if (output < weights.rows) {
        std::copy_n(weights.row(output) + k, std::min(kGroupInputs, weights.columns - k),
                    group.data());
      }
      largest = std::max(largest, pack_group(group, panels.input_shift, line, total));
    }
    panels.sums[output] = total;
  }
  return std::sqrt(static_cast<float>(largest));
}

void copy_outputs(const Panels& from, std::span<const int64_t> outputs, const Panels& to) {
  for (int64_t i = 0; i < std::ssize(outputs); ++i) {
    const std::byte* const source = from.first_of(outputs[i]);
    std::byte* const target = to.first_of(i);
    const int64_t size = from.panel_bytes;
    for (int64_t at = 0; at < size; at += kLineBytes)
      std::memcpy(target + at, source + at, kWordBytes);
    if (from.scales == nullptr) continue;
    to.scales[i] = from.scales[outputs[i]];
    to.sums[i] = from.sums[outputs[i]];
  }
}

void unpack_row(const Panels& weights, int64_t output, int64_t inputs, float* row) {
  const std::byte* first = weights.first_of(output);
  for (int64_t k = 0; k < inputs; ++k) {
    if (weights.scales == nullptr) {
      std::memcpy(row + k, first + (k * kLineBytes), sizeof(float));
    } else {
      const int64_t line = 1 + (k / kGroupInputs) + (k / 4);
      const auto weight = static_cast<int8_t>(first[(line * kLineBytes) + (k % 4)]);
      row[k] = static_cast<float>(weight) * weights.scales[output];
    }
  }
}

}  // namespace tolk::kernels
