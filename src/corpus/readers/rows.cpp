#include "corpus/readers/rows.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "corpus/readers/cell_splitter.h"
#include "corpus/readers/quotes.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// The right delimiter gives most rows one width, and puts quotes at the edges of cells. In a tie
// the comma loses, as it is the likeliest to be text.
char guess_delimiter(const std::deque<std::string>& lines) {
  const auto merit = [&](char delimiter) {
    std::map<size_t, int> rows_by_width;
    int most_rows = 0;
    size_t quoted_cells = 0;
    CellSplitter row(delimiter, true);
    for (const std::string& line : lines) {
      row.add_line(line);
      if (row.in_quotes) continue;
      if (row.cells.size() > 1) most_rows = std::max(most_rows, ++rows_by_width[row.cells.size()]);
      quoted_cells += row.quoted.size();
      row = CellSplitter(delimiter, true);
    }
    return std::pair(most_rows, quoted_cells);
  };
  return std::ranges::max({'\t', ';', ','}, {}, merit);
}

}  // namespace

RowReader::RowReader(LineReader& lines, CorpusFormat format, const CorpusOptions& corpus,
                     InDoubt in_doubt)
    : lines_(lines), quotes_(corpus.quotes), in_doubt_(std::move(in_doubt)) {
  constexpr size_t kLinesToGuessFrom = 100;
  for (int skipped = 0; skipped < corpus.skip_lines && lines_.next_unchecked();) ++skipped;
  if (format != CorpusFormat::csv) return;
  if (quotes_ == Quotes::automatic) quotes_ = Quotes::cells;
  read_ahead(kLinesToGuessFrom);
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
    if (quotes_ == Quotes::automatic) settle_quotes(*line, first_line);
    CellSplitter row(delimiter_, quotes_ == Quotes::cells);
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
    widest_ = std::max(widest_, full_width);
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

void RowReader::read_ahead(size_t lines) {
  for (size_t bytes = 0; read_ahead_.size() < lines && bytes < 128 * kMaxLineBytes;) {
    auto line = lines_.next_unchecked();
    if (!line) break;
    bytes += line->size();
    read_ahead_.push_back(std::move(*line));
  }
}

void RowReader::settle_quotes(const std::string& line, int64_t number) {
  constexpr size_t kLinesToJudgeBy = 2000;
  if (!line.starts_with('"') && line.find("\t\"") == std::string::npos) return;
  read_ahead(kLinesToJudgeBy);
  read_ahead_.push_front(line);
  quotes_ = judge_quotes(read_ahead_, widest_);
  read_ahead_.pop_front();
  if (quotes_ == Quotes::automatic) quotes_ = in_doubt_(number);
}

}  // namespace tolk
