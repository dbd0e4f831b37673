#pragma once

#include <deque>
#include <functional>

#include "config/options.h"
#include "text/lines.h"

namespace tolk {

struct Row {
  std::vector<std::string> cells;  // without the empty ones at the end
  int64_t line = 0;
  size_t full_width = 0;  // with those
};

// The rows of a TSV or CSV file that are not blank. Where quotes enclose a cell, it may hold
// delimiters, doubled quotes and line breaks.
class RowReader {
 public:
  // Decides, or refuses, when the quotes from this line on could be text or not.
  using InDoubt = std::function<Quotes(int64_t line)>;

  RowReader(LineReader& lines, CorpusFormat format, const CorpusOptions& corpus, InDoubt in_doubt);

  std::optional<Row> next();
  const fs::path& name() const { return lines_.name(); }
  bool quotes_are_text() const { return quotes_ == Quotes::text; }

 private:
  std::optional<std::string> next_line();
  void read_ahead(size_t lines);
  void settle_quotes(const std::string& line, int64_t number);

  LineReader& lines_;
  std::deque<std::string> read_ahead_;
  char delimiter_ = '\t';
  Quotes quotes_;  // in TSV, open until a cell starts with one
  InDoubt in_doubt_;
  size_t widest_ = 2;
};

}  // namespace tolk
