#pragma once

#include <optional>
#include <span>

#include "corpus/spool.h"

namespace tolk {

// Lines of one corpus whose translations stand beside other lines.
struct Shift {
  int corpus = 0;
  int64_t first = 0;  // line, roughly
  int64_t last = 0;
  int lines = 0;  // how far below its source a translation stands
  double evidence = 0;

  std::string describe(const Path& file) const;
};

// By their lengths alone: a translation is about as long as its source, and not as long as its
// neighbour's. They may overlap.
std::vector<Shift> find_shifts(const Spool& text);

std::optional<Shift> clearest_shift(std::span<const Shift> shifts, int corpus);

}  // namespace tolk
