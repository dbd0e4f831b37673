#include "corpus/readers/rows.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Splits one row into cells, line by line.
class CellSplitter {
 public:
  CellSplitter(char delimiter, bool has_quotes) : delimiter_(delimiter), has_quotes_(has_quotes) {}

  void add_line(std::string_view line) {
    if (in_quotes) {
      cells.back() += '\n';
      if (!take_quoted(line)) return;
      stray_quote |= !ends_cell(line);
      take_plain(line);
      if (line.empty()) return;
      line.remove_prefix(1);
    }
    for (;; line.remove_prefix(1)) {
      take_cell(line);
      if (line.empty()) return;
    }
  }

  std::vector<std::string> cells;
  bool in_quotes = false;    // the row goes on in the next line
  bool stray_quote = false;  // a cell of several lines has text after its closing quote
  int quoted_cells = 0;

 private:
  void take_cell(std::string_view& line) {
    cells.emplace_back();
    const size_t first = line.find_first_not_of(' ');
    if (has_quotes_ && first != std::string::npos && line[first] == '"') {
      std::string_view rest = line.substr(first + 1);
      // In `"No," she said` the quotes are text.
      if (!take_quoted(rest) || ends_cell(rest)) {
        line = rest;
        ++quoted_cells;
      } else {
        cells.back().clear();
      }
    }
    take_plain(line);
  }

  void take_plain(std::string_view& line) {
    const size_t end = std::min(line.find(delimiter_), line.size());
    cells.back() += line.substr(0, end);
    line.remove_prefix(end);
  }

  // Up to and past the closing quote. False if this line has none.
  bool take_quoted(std::string_view& line) {
    while (true) {
      const size_t quote = line.find('"');
      cells.back() += line.substr(0, quote);
      in_quotes = quote == std::string::npos;
      line.remove_prefix(in_quotes ? line.size() : quote + 1);
      if (!line.starts_with('"')) return !in_quotes;
      cells.back() += '"';
      line.remove_prefix(1);
    }
  }

  bool ends_cell(std::string_view rest) const {
    const size_t next = rest.find_first_not_of(' ');
    return next == std::string::npos || rest[next] == delimiter_;
  }

  char delimiter_;
  bool has_quotes_;
};

// The right delimiter gives most rows one width, and puts quotes at the edges of cells. In a tie
// the comma loses, as it is the likeliest to be text.
char guess_delimiter(const std::deque<std::string>& lines) {
  const auto merit = [&](char delimiter) {
    std::map<size_t, int> rows_by_width;
    int most_rows = 0;
    int quoted_cells = 0;
    CellSplitter row(delimiter, true);
    for (const std::string& line : lines) {
      row.add_line(line);
      if (row.in_quotes) continue;
      if (row.cells.size() > 1) most_rows = std::max(most_rows, ++rows_by_width[row.cells.size()]);
      quoted_cells += row.quoted_cells;
      row = CellSplitter(delimiter, true);
    }
    return std::pair(most_rows, quoted_cells);
  };
  return std::ranges::max({'\t', ';', ','}, {}, merit);
}

}  // namespace

RowReader::RowReader(LineReader& lines, CorpusFormat format, const CorpusOptions& corpus)
    : lines_(lines), has_quotes_(format == CorpusFormat::csv) {
  constexpr size_t kLinesToGuessFrom = 100;
  for (int skipped = 0; skipped < corpus.skip_lines && lines_.next_unchecked();) ++skipped;
  if (format != CorpusFormat::csv) return;
  while (read_ahead_.size() < kLinesToGuessFrom) {
    auto line = lines_.next_unchecked();
    if (!line) break;
    read_ahead_.push_back(std::move(*line));
  }
  if (!read_ahead_.empty() && read_ahead_[0].starts_with("sep=") && read_ahead_[0].size() == 5) {
    delimiter_ = read_ahead_[0].back();  // Excel's way to name it
    read_ahead_.pop_front();
  } else {
    delimiter_ = guess_delimiter(read_ahead_);
  }
  if (corpus.delimiter.size() > 1) refuse("{}: the delimiter must be one character", name());
  if (!corpus.delimiter.empty()) delimiter_ = corpus.delimiter.front();
}

std::optional<Row> RowReader::next() {
  while (auto line = next_line()) {
    const int64_t first_line = lines_.lines_read() - std::ssize(read_ahead_);
    CellSplitter row(delimiter_, has_quotes_);
    size_t bytes = 0;
    for (; line && (bytes += line->size() + 1) <= kMaxLineBytes + 1; line = next_line()) {
      row.add_line(*line);
      if (!row.in_quotes) break;
    }
    if (row.in_quotes || row.stray_quote) {
      refuse("{}:{}: a quote opens a cell here, but none ends it; write a quote in a cell as \"\"",
             name(), first_line);
    }
    const size_t full_width = row.cells.size();
    while (!row.cells.empty() && is_blank(row.cells.back())) row.cells.pop_back();
    if (!row.cells.empty()) return Row{std::move(row.cells), first_line, full_width};
  }
  return std::nullopt;
}

std::optional<std::string> RowReader::next_line() {
  if (read_ahead_.empty()) return lines_.next_unchecked();
  std::string line = std::move(read_ahead_.front());
  read_ahead_.pop_front();
  return line;
}

}  // namespace tolk
