#pragma once

#include <deque>

#include "config/options.h"
#include "text/lines.h"

namespace tolk {

struct Row {
  std::vector<std::string> cells;  // without the empty ones at the end
  int64_t line = 0;
  size_t full_width = 0;  // with those
};

// The rows of a TSV or CSV file that are not blank. Quotes are text in TSV. In CSV they enclose a
// cell, which may then hold delimiters, doubled quotes and line breaks.
class RowReader {
 public:
  RowReader(LineReader& lines, CorpusFormat format, const CorpusOptions& corpus);

  std::optional<Row> next();
  const fs::path& name() const { return lines_.name(); }

 private:
  std::optional<std::string> next_line();

  LineReader& lines_;
  std::deque<std::string> read_ahead_;
  char delimiter_ = '\t';
  bool has_quotes_;
};

}  // namespace tolk
