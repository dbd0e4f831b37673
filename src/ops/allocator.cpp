#include "ops/allocator.h"

#include <c10/core/alignment.h>

#include <cstdint>

namespace tolk::ops {
namespace {

// The byte before the data says how far back its block starts.
class ReusingAllocator : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    uint8_t* data = nullptr;
    if (bytes > 0) {
      auto* const block = static_cast<uint8_t*>(::operator new(bytes + c10::gAlignment));
      const size_t offset =
          c10::gAlignment - (reinterpret_cast<uintptr_t>(block) % c10::gAlignment);
      data = block + offset;
      data[-1] = static_cast<uint8_t>(offset);
    }
    return {data, data, release, c10::Device(c10::kCPU)};
  }
  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

 private:
  static void release(void* memory) {
    if (auto* const data = static_cast<uint8_t*>(memory)) ::operator delete(data - data[-1]);
  }
};

}  // namespace

c10::Allocator& reusing_allocator() {
  static auto* const allocator = new ReusingAllocator;  // static tensors may outlive a static
  return *allocator;
}

}  // namespace tolk::ops
