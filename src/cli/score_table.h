#pragma once

#include <string>
#include <vector>

namespace tolk::cli {

// Rows of equally many cells. The first row is the heading.
using Table = std::vector<std::vector<std::string>>;

std::string text_table(const Table& table);

// For the booktabs package.
std::string latex_table(const Table& table);

}  // namespace tolk::cli
