#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace tolk {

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
  bool in_quotes = false;      // the row goes on in the next line
  bool stray_quote = false;    // a cell of several lines has text after its closing quote
  std::vector<size_t> quoted;  // which of the cells

 private:
  void take_cell(std::string_view& line) {
    cells.emplace_back();
    const size_t first = line.find_first_not_of(' ');
    if (has_quotes_ && first != std::string::npos && line[first] == '"') {
      std::string_view rest = line.substr(first + 1);
      // In `"No," she said` the quotes are text.
      if (!take_quoted(rest) || ends_cell(rest)) {
        line = rest;
        quoted.push_back(cells.size() - 1);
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

}  // namespace tolk
