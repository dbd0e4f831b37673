#pragma once

#include <functional>
#include <numeric>
#include <optional>
#include <vector>

#include "config/architecture.h"

namespace tolk {

// What a parameter is for, which decides how it is initialised and optimised.
enum class Role { matrix, embedding, table, gain, bias };

// How a parameter comes apart by attention head: along `axis` it is blocks such as the queries and
// the keys, each with all heads side by side at that block's width.
struct HeadAxis {
  Site site;
  int axis;
  std::vector<int64_t> widths;
};

// A parameter without its values.
struct ParameterSpec {
  std::string name;  // "encoder.0.feed_forward.inner.weight"
  std::vector<int64_t> shape;
  Role role;
  bool is_packed = false;  // for inference it is packed, or quantised to int8
  std::optional<HeadAxis> heads{};

  int64_t size() const {
    return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
  }
};

using ParameterSpecs = std::vector<ParameterSpec>;

// A double, as a model that is too large to build can still be counted.
inline double count_parameters(const ParameterSpecs& specs) {
  double count = 0;
  for (const ParameterSpec& spec : specs) count += static_cast<double>(spec.size());
  return count;
}

}  // namespace tolk
