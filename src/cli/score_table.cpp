#include "cli/score_table.h"

#include <algorithm>
#include <string_view>

#include "text/unicode.h"

namespace tolk::cli {
namespace {

size_t width_of(const std::string& cell) { return to_code_points(cell).size(); }

std::string latex_text(const std::string& cell) {
  std::string text;
  for (const char32_t c : to_code_points(cell)) {
    if (c == U'μ') {
      text += "$\\mu$";
    } else if (c == U'±') {
      text += "$\\pm$";
    } else if (c == '\\') {
      text += "\\textbackslash{}";
    } else {
      if (std::u32string_view(U"#$%&_{}~^").find(c) != std::u32string_view::npos) text += '\\';
      append_utf8(text, c);
      if (c == '~' || c == '^') text += "{}";
    }
  }
  return text;
}

}  // namespace

std::string text_table(const Table& table) {
  std::vector<size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : table) {
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      text.append(row[i]).append(widths[i] - width_of(row[i]) + 2, ' ');
    }
    text.append(row.back()).append("\n");
  }
  return text;
}

std::string latex_table(const Table& table) {
  std::string text =
      "\\begin{tabular}{" + std::string(table.front().size(), 'l') + "}\n\\toprule\n";
  for (const auto& row : table) {
    for (const auto& cell : row)
      text += latex_text(cell) + (&cell == &row.back() ? " \\\\\n" : " & ");
    if (&row == &table.front()) text += "\\midrule\n";
  }
  return text + "\\bottomrule\n\\end{tabular}\n";
}

}  // namespace tolk::cli
