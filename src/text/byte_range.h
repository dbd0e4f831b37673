#pragma once

#include <cstddef>
#include <string_view>

namespace tolk {

// A stretch of UTF-8 text.
struct ByteRange {
  size_t begin = 0;
  size_t end = 0;

  bool operator==(const ByteRange&) const = default;
  bool empty() const { return begin == end; }
  size_t size() const { return end - begin; }
  std::string_view of(std::string_view text) const { return text.substr(begin, end - begin); }
};

}  // namespace tolk
