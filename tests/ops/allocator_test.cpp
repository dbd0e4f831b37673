#include "ops/allocator.h"

#include <catch2/catch_test_macros.hpp>
#include <cstring>

namespace tolk::test {

TEST_CASE("the allocator gives whole, aligned blocks of any size") {
  c10::Allocator& allocator = ops::reusing_allocator();
  CHECK(allocator.allocate(0).get() == nullptr);
  std::vector<c10::DataPtr> blocks;
  for (int bytes = 1; bytes < 200; ++bytes) {
    std::memset(blocks.emplace_back(allocator.allocate(bytes)).get(), bytes, bytes);
  }
  for (int bytes = 1; bytes < 200; ++bytes) {
    const auto* const data = static_cast<const char*>(blocks[bytes - 1].get());
    CHECK(reinterpret_cast<uintptr_t>(data) % 64 == 0);
    CHECK(std::string(data, bytes) == std::string(bytes, static_cast<char>(bytes)));
  }
  CHECK_THROWS_AS(allocator.allocate(size_t{1} << 60), std::bad_alloc);
}

}  // namespace tolk::test
