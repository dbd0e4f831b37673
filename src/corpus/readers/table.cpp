// Pairs from the rows of a TSV or CSV file.
#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.h"
#include "base/log.h"
#include "corpus/readers/labels.h"
#include "corpus/readers/readers.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr size_t kRowsToJudgeBy = 100;
constexpr size_t kMostTitleRows = 10;

struct Layout {
  Sides sides;
  size_t width;      // a row with more cells is in doubt
  size_t first_row;  // of the data
};

std::optional<Sides> numbered_sides(const Labels& named) {
  if (named.empty()) return std::nullopt;
  Sides sides{};
  for (const size_t side : {0, 1}) {
    const char* end = named[side].data() + named[side].size();
    if (std::from_chars(named[side].data(), end, sides.at(side)).ptr != end) return std::nullopt;
    if (sides.at(side)-- == 0) return std::nullopt;
  }
  return sides;
}

size_t filled_cells(const Row& row) {
  return std::ranges::count_if(row.cells, [](const auto& cell) { return !is_blank(cell); });
}

size_t usual(const std::vector<Row>& rows, const auto& width_of) {
  std::map<size_t, int> rows_by_width{{2, 0}};
  for (const Row& row : rows) rows_by_width[width_of(row)] += row.cells.size() > 1 ? 1 : 0;
  return std::ranges::max_element(rows_by_width, {}, [](auto entry) { return entry.second; })
      ->first;
}

// As in "Übersetzung | English" when English is the source.
bool has_language_on_wrong_side(const Row& row, const Reading& reading) {
  // Not any language's code, as many of those are words.
  const auto prefers = [](const std::string& cell, const auto& one, const auto& other) {
    return language_match(cell, one) > language_match(cell, other);
  };
  const auto& [source, target] = reading.languages;
  return language_tag(row.cells[0]) != language_tag(row.cells[1]) &&
         (prefers(row.cells[0], target, source) || prefers(row.cells[1], source, target));
}

// ICU has no name for most small languages, and one name for the others. Beside one language's
// name, a name that it lacks is the other's.
std::optional<Sides> sides_by_elimination(const Row& row, const Reading& reading) {
  if (row.cells.size() != 2 || reading.is_first_version) return std::nullopt;
  for (const size_t side : {0, 1}) {
    for (const size_t column : {0, 1}) {
      const std::string& beside = row.cells[1 - column];
      const bool is_name =
          !language_named(row.cells[column]).empty() || is_common_language(row.cells[column]);
      if (!is_name || reading.fit(row.cells[column], side) == 0) continue;
      if (is_common_language(beside) || !language_named(beside).empty()) continue;
      return column == side ? Sides{0, 1} : Sides{1, 0};
    }
  }
  return std::nullopt;
}

// Both are signs of a CSV file under another name.
void check_cells(const std::vector<Row>& rows, const Path& file, const Reading& reading) {
  Labels unquoted;
  for (const std::string& cell : rows.front().cells) {
    if (cell.size() > 2 && cell.starts_with('"') && cell.ends_with('"')) {
      unquoted.push_back(cell.substr(1, cell.size() - 2));
    }
  }
  const std::string place = fmt::format("{}:{}", file, rows.front().line);
  if (find_sides(unquoted, {}, reading, place)) {
    refuse("{}: the header is quoted, but quotes are text here; pass {}cells", place,
           reading.option("quotes"));
  }
  if (std::ranges::all_of(rows, [](const Row& row) { return row.full_width < 2; })) {
    refuse("{}: the rows have one cell each; pass {}csv, and name the delimiter if it is unusual",
           place, reading.option("format"));
  }
}

// For a table's first full row, if that has no labels for the wanted sides. Refuses a header that
// leaves them in doubt.
std::optional<Sides> other_header(const Row& row, const Reading& reading,
                                  const std::string& place) {
  const auto& [source, target] = reading.languages;
  const auto by_elimination = sides_by_elimination(row, reading);
  // "German | Tysk" may be an entry of a dictionary, which must not turn it round.
  const bool has_unnamed = language_name(source) == source || language_name(target) == target;
  if (by_elimination && (by_elimination->front() == 0 || has_unnamed)) return by_elimination;
  const bool is_header = names_two_languages(row.cells, !reading.is_first_version);
  const bool is_in_order = row.cells.size() == 2 && source.empty() && target.empty() &&
                           !names_two_languages(row.cells, false);
  if (is_header && is_in_order) return Sides{0, 1};
  if (!is_header && !by_elimination && !has_language_on_wrong_side(row, reading))
    return std::nullopt;
  refuse("{}: choose two of the columns ({}) with {}{}A,B", place, list_labels(row.cells),
         by_elimination ? "" : "--langs or ", reading.option("columns"));
}

// For a first row that is taken as a pair: two bare names, above sentences.
void warn_of_header(const std::vector<Row>& rows, const Path& file, const Reading& reading) {
  constexpr size_t kFewestRows = 10;
  const auto is_short = [](const Row& row) {
    return std::ranges::all_of(row.cells, [](const std::string& cell) {
      return cell.size() < 32 && std::ranges::count(cell, ' ') < 2 &&
             cell.find_first_of(".,!?") == std::string::npos;
    });
  };
  const Row& first = rows.front();
  if (reading.is_first_version || rows.size() < kFewestRows || first.cells.size() < 2) return;
  if (!is_short(first) || std::ranges::count_if(rows, is_short) > 1 + (std::ssize(rows) / 20))
    return;
  log::warn("{}:{}: ({}) is read as a pair. If it is a header, name source and target with {}A,B",
            file, first.line, list_labels(first.cells), reading.option("columns"));
}

Layout find_layout(const std::vector<Row>& rows, const CorpusOptions& corpus,
                   const Reading& reading) {
  const Labels named = named_columns(corpus);
  const std::optional<Sides> numbered = numbered_sides(named);
  const size_t width = usual(rows, [](const Row& row) { return row.cells.size(); });
  const size_t full_width = usual(rows, [](const Row& row) { return row.full_width; });
  const bool of_any_language = !reading.is_first_version;
  size_t fullest = 1;
  for (size_t index = 0; index < rows.size() && index <= kMostTitleRows; ++index) {
    const Labels& labels = rows[index].cells;
    const std::string place = fmt::format("{}:{}", corpus.file, rows[index].line);
    // "it | es" may be a pair, so other languages than those wanted count only right below titles.
    const bool is_below_titles = filled_cells(rows[index]) > fullest;
    fullest = std::max(fullest, filled_cells(rows[index]));
    if (numbered) {
      if (std::ranges::max(*numbered) >= labels.size()) continue;
      const Row chosen{{labels[numbered->front()], labels[numbered->back()]}};
      if ((is_below_titles && (names_two_languages(chosen.cells, of_any_language) ||
                               sides_by_elimination(chosen, reading))) ||
          find_sides(chosen.cells, {}, reading, place)) {
        return {*numbered, rows[index].full_width, index + 1};
      }
    } else if (const auto sides = find_sides(labels, named, reading, place)) {
      if (width > rows[index].full_width) {
        refuse(
            "{}: the header has {} cells, but most rows have {}; quote cells that hold the "
            "delimiter, or choose by number, as in {}2,3",
            place, rows[index].full_width, width, reading.option("columns"));
      }
      return {*sides, rows[index].full_width, index + 1};
    } else if (is_below_titles) {
      if (const auto other =
              named.empty() ? other_header(rows[index], reading, place) : std::nullopt) {
        return {*other, rows[index].full_width, index + 1};
      }
    }
  }
  if (numbered) return {*numbered, std::max(full_width, std::ranges::max(*numbered) + 1), 0};
  if (!named.empty()) {
    refuse("{}: no header has the columns '{}'; name two that it has, or their numbers from 1",
           corpus.file, corpus.columns);
  }
  if (width > 2) {
    refuse(
        "{}:{}: {} columns, and no header that tells source from target; choose, as in "
        "{}1,2",
        corpus.file, rows.front().line, width, reading.option("columns"));
  }
  return {{0, 1}, 2, 0};
}

// Refuses row numbers that were taken for a language, beside a column of text that was not.
void check_has_text(std::span<const Row> rows, const Layout& layout, const Path& file,
                    const Reading& reading) {
  const auto has_text = [&](size_t column) {
    return std::ranges::any_of(rows.subspan(layout.first_row), [&](const Row& row) {
      return column < row.cells.size() && has_letters(row.cells[column]);
    });
  };
  const Row& header = rows[layout.first_row - 1];
  for (size_t other = 0; other < header.cells.size(); ++other) {
    if (std::ranges::count(layout.sides, other) > 0 || !has_text(other)) continue;
    for (const size_t column : layout.sides) {
      if (has_text(column) || !reading.may_be_row_number(header.cells[column])) continue;
      refuse("{}:{}: the column '{}' has no words; choose two of ({}) with {}A,B", file,
             header.line, header.cells[column], list_labels(header.cells),
             reading.option("columns"));
    }
  }
}

RawPair pair_in(Row row, const Layout& layout) {
  const auto [source, target] = layout.sides;
  RawPair pair{.source = {}, .target = {}, .line = row.line};
  if (source < row.cells.size()) pair.source = std::move(row.cells[source]);
  if (target < row.cells.size()) pair.target = std::move(row.cells[target]);
  if (row.cells.size() > layout.width) pair.flaw = Flaw::extra_cells;
  return pair;
}

}  // namespace

void read_table(RowReader& rows, const CorpusOptions& corpus, const Reading& reading,
                const PairSink& sink) {
  std::vector<Row> first;
  while (first.size() < kRowsToJudgeBy) {
    auto row = rows.next();
    if (!row) break;
    first.push_back(std::move(*row));
  }
  if (first.empty()) return;
  check_cells(first, corpus.file, reading);
  const Layout layout = find_layout(first, corpus, reading);
  if (layout.first_row == 0) warn_of_header(first, corpus.file, reading);
  if (layout.first_row > 0 && corpus.columns.empty())
    check_has_text(first, layout, corpus.file, reading);
  for (size_t i = layout.first_row; i < first.size(); ++i) {
    sink(pair_in(std::move(first[i]), layout));
  }
  while (auto row = rows.next()) sink(pair_in(std::move(*row), layout));
}

}  // namespace tolk
