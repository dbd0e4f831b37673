#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tolk {

// SplitMix64. The standard library's distributions and shuffle differ between its versions, and a
// run must resume with the same batches after an upgrade.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // An independent generator for each `stream` of one seed: an epoch, a step.
  Random fork(uint64_t stream) const {
    return Random(Random(Random(*this).next() + stream).next());
  }

  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  uint64_t below(uint64_t limit) { return next() % limit; }

  bool happens(double chance) {
    constexpr uint64_t kLots = 1 << 24;
    return static_cast<double>(below(kLots)) < chance * kLots;
  }

  template <typename T>
  void shuffle(std::vector<T>& items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t state_;
};

// Asked once for each of `total` items, says yes to `count` of them at random.
class Sampler {
 public:
  Sampler(size_t total, size_t count, uint64_t seed)
      : left_(total), wanted_(count), random_(seed) {}

  bool takes_next() {
    const bool takes = random_.below(left_--) < wanted_;
    wanted_ -= takes ? 1 : 0;
    return takes;
  }

 private:
  size_t left_;
  size_t wanted_;
  Random random_;
};

}  // namespace tolk
