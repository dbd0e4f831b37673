#include "corpus/clean/lexicon.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/random.h"

namespace tolk::clean {
namespace {

constexpr int kPasses = 4;
constexpr size_t kMostSlots = 1 << 24;
constexpr float kUnalignedShare = 0.15F;
constexpr float kPriorCount = 1;  // of a stem's alignments, spread by frequency

// [source stem][target stem]: how near the two are to the same place in their sentences.
std::vector<float> nearness_of(const WordsPair& pair) {
  const auto place = [&](size_t side, size_t i) {
    return (static_cast<float>(i) + 0.5F) / static_cast<float>(pair[side].stems.size());
  };
  std::vector<float> nearness;
  for (size_t i = 0; i < pair[0].stems.size(); ++i) {
    for (size_t j = 0; j < pair[1].stems.size(); ++j)
      nearness.push_back(1 / (1 + (8 * std::abs(place(0, i) - place(1, j)))));
  }
  return nearness;
}

// Of stem `own` on `side` with stem `other` on the other side, in a matrix like that.
size_t cell_of(const WordsPair& pair, size_t side, size_t own, size_t other) {
  const size_t columns = pair[1].stems.size();
  return side == 0 ? (own * columns) + other : (other * columns) + own;
}

}  // namespace

Lexicon::Lexicon(std::span<const WordsPair* const> pairs) {
  size_t cells = 1;
  for (const WordsPair* pair : pairs) cells += (*pair)[0].stems.size() * (*pair)[1].stems.size();
  links_.resize(std::min(std::bit_ceil(2 * cells), kMostSlots));
  for (int pass = 0; pass < kPasses; ++pass) {
    if (pass > 0) maximize();
    for (const WordsPair* pair : pairs) count(*pair, 1);
  }
}

size_t Lexicon::slot_of(uint32_t source, uint32_t target, uint32_t& check) const {
  const uint64_t hash = Random((uint64_t{source} << 32) | target).next();
  check = static_cast<uint32_t>(hash >> 32) | 1;
  size_t slot = hash & (links_.size() - 1);
  while (links_[slot].check != 0 && links_[slot].check != check)
    slot = (slot + 1) & (links_.size() - 1);
  return slot;
}

Lexicon::Stem Lexicon::find(size_t side, uint32_t stem) const {
  const auto found = stems_[side].find(stem);
  return found == stems_[side].end() ? Stem() : found->second;
}

float Lexicon::frequency(size_t side, const Stem& stem) const {
  return (stem.occurrences + 0.5F) / (total_[side] + 1000);
}

void Lexicon::count(const WordsPair& pair, float weight) {
  Link spare{.probability = {}};  // stands for those that a full table has no room for
  std::vector<Link*> links;
  for (const uint32_t source : pair[0].stems) {
    for (const uint32_t target : pair[1].stems) {
      uint32_t check = 0;
      const size_t slot = slot_of(source, target, check);
      if (is_first_pass_ && links_[slot].check == 0 && 4 * entries_.size() < 3 * links_.size()) {
        links_[slot].check = check;
        entries_.push_back({static_cast<uint32_t>(slot), source, target});
      }
      links.push_back(links_[slot].check == 0 ? &spare : &links_[slot]);
    }
  }
  const std::vector<float> nearness = nearness_of(pair);
  for (const size_t side : {0, 1}) {
    std::vector<Stem*> others;
    for (const uint32_t stem : pair[1 - side].stems) others.push_back(&stems_[1 - side][stem]);
    for (size_t own = 0; own < pair[side].stems.size(); ++own) {
      stems_[side][pair[side].stems[own]].occurrences += weight;
      total_[side] += weight;
      float sum = 1e-9F;
      for (size_t other = 0; other < others.size(); ++other) {
        const size_t cell = cell_of(pair, side, own, other);
        sum += nearness[cell] * links[cell]->probability[side];
      }
      for (size_t other = 0; other < others.size(); ++other) {
        const size_t cell = cell_of(pair, side, own, other);
        const float share = weight * nearness[cell] * links[cell]->probability[side] / sum;
        links[cell]->count[side] += share;
        others[other]->explained += share;
      }
    }
  }
}

void Lexicon::maximize() {
  // Without it, a rare stem would explain all of its sentence (Moore 2004).
  constexpr float kRareStemCount = 5;
  is_first_pass_ = false;
  for (const auto& [slot, source, target] : entries_) {
    Link& link = links_[slot];
    link.probability = {link.count[0] / (find(1, target).explained + kRareStemCount),
                        link.count[1] / (find(0, source).explained + kRareStemCount)};
    link.count = {};
  }
  for (auto& side : stems_) {
    for (auto& [hash, stem] : side) stem = {};
  }
  total_ = {};
}

std::array<std::vector<float>, 2> Lexicon::evidence(const WordsPair& pair) const {
  std::vector<const Link*> links;
  for (const uint32_t source : pair[0].stems) {
    uint32_t check = 0;
    for (const uint32_t target : pair[1].stems)
      links.push_back(&links_[slot_of(source, target, check)]);
  }
  std::array<std::vector<Stem>, 2> stems;
  for (const size_t side : {0, 1}) {
    for (const uint32_t stem : pair[side].stems) stems[side].push_back(find(side, stem));
  }
  const std::vector<float> nearness = nearness_of(pair);
  std::array<std::vector<float>, 2> evidence;
  for (const size_t side : {0, 1}) {
    for (size_t own = 0; own < stems[side].size(); ++own) {
      const float by_chance = frequency(side, stems[side][own]);
      float probability = 0;
      float weights = 1e-9F;
      for (size_t other = 0; other < stems[1 - side].size(); ++other) {
        const size_t cell = cell_of(pair, side, own, other);
        // Names and numbers translate as themselves, though they are new.
        const float prior = pair[side].stems[own] == pair[1 - side].stems[other] ? 0.5F : by_chance;
        probability += nearness[cell] *
                       (std::max(links[cell]->count[side], 0.0F) + (kPriorCount * prior)) /
                       (std::max(stems[1 - side][other].explained, 0.0F) + kPriorCount);
        weights += nearness[cell];
      }
      // Nothing is known to translate a rare stem, so a miss says little.
      const float unaligned = std::max(kUnalignedShare, 2 / (stems[side][own].occurrences + 2.2F));
      evidence[side].push_back(
          std::log(unaligned + ((1 - unaligned) * probability / weights / by_chance)));
    }
  }
  return evidence;
}

}  // namespace tolk::clean
