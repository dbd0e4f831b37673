#include "corpus/readers/quotes.h"

#include "corpus/readers/cell_splitter.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// A spreadsheet quotes each cell that has a quote or a line break, and doubles the quote. Some also
// quote each that has a comma, or all text.
struct QuoteSigns {
  int of_cells = 0;
  int of_text = 0;
  bool quotes_plain_cell = false;
  bool leaves_plain_cell = false;
  bool leaves_comma = false;

  void add(const CellSplitter& row) {
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& cell = row.cells[i];
      const auto has = [&](const char* signs) {
        return cell.find_first_of(signs) != std::string::npos;
      };
      if (std::ranges::count(row.quoted, i) == 0) {
        of_text += has("\"") ? 1 : 0;
        leaves_comma |= has(",");
        leaves_plain_cell |= has_letters(cell);
      } else if (has("\"\n")) {
        ++of_cells;
      } else {
        quotes_plain_cell |= !has(",;\t");
      }
    }
  }

  Quotes verdict() const {
    constexpr int kMajority = 10;  // files are edited by hand, and text has all sorts of quotes
    if (of_cells > kMajority * of_text) return Quotes::cells;
    if (of_text > kMajority * of_cells) return Quotes::text;
    const bool no_spreadsheet_would = leaves_comma || (quotes_plain_cell && leaves_plain_cell);
    return of_cells == 0 && no_spreadsheet_would ? Quotes::text : Quotes::automatic;
  }
};

size_t count_cells(const std::string& line) { return 1 + std::ranges::count(line, '\t'); }

}  // namespace

Quotes judge_quotes(const std::deque<std::string>& lines, size_t width) {
  for (const std::string& line : lines) {
    if (line.find('"') == std::string::npos) width = std::max(width, count_cells(line));
  }
  QuoteSigns signs;
  for (size_t first = 0; first < lines.size();) {
    CellSplitter row('\t', /*has_quotes=*/true);
    size_t end = first;
    size_t whole_rows = 0;  // among its lines
    do {
      whole_rows += count_cells(lines[end]) >= width ? 1 : 0;
      row.add_line(lines[end++]);
    } while (row.in_quotes && end < lines.size() && whole_rows < 2);
    // The last of these lines may be in the middle of a cell.
    if (row.in_quotes && whole_rows == 0 && first > 0) break;
    const bool loses_a_cell = end == first + 1 && whole_rows == 1 && row.cells.size() < width;
    if (row.in_quotes || row.stray_quote || whole_rows > 1 || loses_a_cell) {
      ++signs.of_text;
      ++first;
    } else {
      signs.add(row);
      first = end;
    }
  }
  return signs.verdict();
}

}  // namespace tolk
