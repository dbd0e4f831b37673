#include "translate/load.h"

#include <catch2/catch_test_macros.hpp>

namespace tolk::test {

TEST_CASE("the default batch shrinks only for a narrow int8 model on a small cache") {
  constexpr int64_t kSmall = 512 << 10;
  CHECK(batch_size_for(64, {.is_narrow_int8 = true, .l2_bytes = kSmall}) == 16);
  CHECK(batch_size_for(32, {.is_narrow_int8 = true, .l2_bytes = kSmall}) == 32);
  CHECK(batch_size_for(64, {.is_narrow_int8 = true, .l2_bytes = 2 * kSmall}) == 64);
  CHECK(batch_size_for(64, {.is_narrow_int8 = true}) == 64);
  CHECK(batch_size_for(64, {.l2_bytes = kSmall}) == 64);
}

TEST_CASE("the batch grows on a GPU, unless the model asks for a small one") {
  CHECK(batch_size_for(64, {.on_gpu = true}) == 256);
  CHECK(batch_size_for(512, {.on_gpu = true}) == 512);
  CHECK(batch_size_for(8, {.on_gpu = true}) == 8);
}

}  // namespace tolk::test
