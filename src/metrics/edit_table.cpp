#include "metrics/edit_table.h"

#include <cmath>
#include <numeric>

namespace tolk::metrics {
namespace {

constexpr int kHalfBand = 25;
constexpr int kUnreachable = 1 << 29;

}  // namespace

int EditTable::Row::at(int column) const {
  const auto index = static_cast<size_t>(column - first);
  return index < costs.size() ? costs[index] : kUnreachable;
}

EditTable::EditTable(const Symbols& reference, int hypothesis_length)
    : reference_(&reference), rows_(hypothesis_length + 1) {
  const int columns = static_cast<int>(reference.size()) + 1;
  rows_[0].costs.resize(columns);
  std::iota(rows_[0].costs.begin(), rows_[0].costs.end(), 0);

  // Under a steep diagonal the band widens, or neighbouring rows would not touch.
  const double slope = static_cast<double>(reference.size()) / std::max(hypothesis_length, 1);
  const int half =
      slope / 2 > kHalfBand ? static_cast<int>(std::ceil(slope / 2 + kHalfBand)) : kHalfBand;
  for (int i = 1; i <= hypothesis_length; ++i) {
    const auto diagonal = static_cast<int>(i * slope);
    rows_[i].first = std::max(diagonal - half, 0);
    rows_[i].costs.resize(std::min(diagonal + half, columns) - rows_[i].first);
  }
  variant_rows_ = rows_;
}

void EditTable::fill_row(Row& row, const Row& above, char32_t word) const {
  int column = row.first;
  int diagonal = above.at(column - 1);
  int left = kUnreachable;
  for (int& cost : row.costs) {
    const int up = above.at(column);
    const bool matches = column > 0 && (*reference_)[column - 1] == word;
    const int from_above = std::min(diagonal + (matches ? 0 : 1), up + 1);
    cost = left = std::min(from_above, left + 1);
    diagonal = up;
    ++column;
  }
}

int EditTable::fill(const Symbols& hypothesis) {
  for (size_t i = 1; i < rows_.size(); ++i) fill_row(rows_[i], rows_[i - 1], hypothesis[i - 1]);
  return rows_.back().costs.back();
}

int EditTable::distance_of_variant(const Symbols& variant, int shared) {
  const Row* above = &rows_[shared];
  for (size_t i = shared + 1; i < rows_.size(); ++i) {
    fill_row(variant_rows_[i], *above, variant[i - 1]);
    above = &variant_rows_[i];
  }
  return above->costs.back();
}

// The order of preference among equally cheap steps is tercom's; it decides which shifts are tried.
Alignment EditTable::align(const Symbols& hypothesis) const {
  auto i = static_cast<int>(hypothesis.size());
  auto j = static_cast<int>(reference_->size());
  Alignment alignment{.hypothesis_wrong = std::vector<bool>(i, true),
                      .reference_wrong = std::vector<bool>(j, true),
                      .consumed = std::vector<int>(j + 1)};
  while (i > 0 && j > 0) {
    const bool differ = hypothesis[i - 1] != (*reference_)[j - 1];
    const int cost = rows_[i].at(j);
    if (cost == rows_[i - 1].at(j - 1) + (differ ? 1 : 0)) {
      alignment.consumed[j--] = i--;
      alignment.hypothesis_wrong[i] = differ;
      alignment.reference_wrong[j] = differ;
    } else if (cost == rows_[i - 1].at(j) + 1) {
      --i;
    } else {
      alignment.consumed[j--] = i;
    }
  }
  return alignment;
}

}  // namespace tolk::metrics
