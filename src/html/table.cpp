#include "html/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "html/page.h"
#include "text/unicode.h"

namespace tolk::html {
namespace {

using Row = std::vector<std::string>;

std::string markdown_cell(const std::string& text) {
  std::string cell;
  for (const char character : normalize(text)) {
    if (std::string_view("\\|<[*`&").find(character) != std::string_view::npos) cell += '\\';
    cell += character;
  }
  return cell;
}

std::string csv_cell(const std::string& text) {
  std::string cell = normalize(text);
  // A spreadsheet would run such a cell as a formula.
  if (cell.find_first_of("=+-@") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char character : cell) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

}  // namespace

std::string Table::markdown() const {
  std::vector<Row> all{headings};
  all.insert(all.end(), rows.begin(), rows.end());
  std::vector<size_t> widths(headings.size(), 3);
  for (Row& row : all) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = markdown_cell(row[i]);
      widths[i] = std::max(widths[i], to_code_points(row[i]).size());
    }
  }
  Row& rule = *all.emplace(all.begin() + 1);
  for (const size_t width : widths)
    rule.push_back(std::string(width - 1, '-') + (rule.empty() ? '-' : ':'));
  std::string text;
  for (const Row& row : all) {
    text += fmt::format("| {:{}} |", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) text += fmt::format(" {:>{}} |", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::string Table::csv() const {
  std::string text;
  const auto add = [&](const Row& row) {
    for (const std::string& cell : row) text += csv_cell(cell) + ',';
    text.back() = '\n';
  };
  add(headings);
  std::ranges::for_each(rows, add);
  return text;
}

std::string Table::html() const {
  std::string html = R"(<div class="card scroll"><table><thead><tr>)";
  for (const std::string& heading : headings) html += fmt::format("<th>{}</th>", escape(heading));
  html += "</tr></thead><tbody>\n";
  for (const Row& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<td>{}</td>", escape(cell));
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

}  // namespace tolk::html
