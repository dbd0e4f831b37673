#pragma once

#include <span>
#include <unordered_map>

#include "corpus/clean/words.h"

namespace tolk::clean {

// Which stems translate which: IBM model 1 in both directions, with a preference for the diagonal.
class Lexicon {
 public:
  explicit Lexicon(std::span<const WordsPair* const> pairs);

  // A weight of -1 takes out what one of those pairs taught, and 1 puts it back.
  void count(const WordsPair& pair, float weight);

  // For each stem of each side, the log of how much likelier the other side makes it.
  std::array<std::vector<float>, 2> evidence(const WordsPair& pair) const;
  float occurrences(size_t side, uint32_t stem) const { return find(side, stem).occurrences; }

 private:
  // Of a source stem with a target stem. [side] is for that side's stem, given the other's.
  struct Link {
    uint32_t check = 0;  // of the two stems; 0 in a free slot
    std::array<float, 2> probability{1, 1};
    std::array<float, 2> count{};
  };
  struct Stem {
    float occurrences = 0;
    float explained = 0;  // expected count of the other side's stems that are aligned to it
  };

  size_t slot_of(uint32_t source, uint32_t target, uint32_t& check) const;
  Stem find(size_t side, uint32_t stem) const;
  float frequency(size_t side, const Stem& stem) const;
  void maximize();

  std::vector<Link> links_;                       // open addressing
  std::vector<std::array<uint32_t, 3>> entries_;  // a link's slot, source stem and target stem
  std::array<std::unordered_map<uint32_t, Stem>, 2> stems_;
  std::array<float, 2> total_{};
  bool is_first_pass_ = true;
};

}  // namespace tolk::clean
