#pragma once

#include <vector>

#include "metrics/ngrams.h"

namespace tolk::metrics {

// A cheapest way to turn a hypothesis into a reference by insertions, deletions and substitutions.
struct Alignment {
  std::vector<bool> hypothesis_wrong;
  std::vector<bool> reference_wrong;
  std::vector<int> consumed;  // [j]: how many hypothesis words go with j reference words
};

// Edit distances between the prefixes of a hypothesis and of a reference. Like sacreBLEU it keeps
// to a band around the diagonal, so very unlike sentences may get more than their true distance.
class EditTable {
 public:
  // The reference must outlive the table.
  EditTable(const Symbols& reference, int hypothesis_length);

  // Fills the table, and returns the distance.
  int fill(const Symbols& hypothesis);
  Alignment align(const Symbols& hypothesis) const;

  // The distance of another hypothesis, whose first `shared` words are those of the filled one.
  int distance_of_variant(const Symbols& variant, int shared);

 private:
  struct Row {
    int first = 0;  // the reference length of costs[0]
    std::vector<int> costs;

    int at(int column) const;
  };

  void fill_row(Row& row, const Row& above, char32_t word) const;

  const Symbols* reference_;
  std::vector<Row> rows_;
  std::vector<Row> variant_rows_;
};

}  // namespace tolk::metrics
