// Pairs from the rows of a TSV or CSV file.
#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.h"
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
bool has_language_on_wrong_side(const Row& row, const Languages& languages) {
  const auto prefers = [](const std::string& cell, const auto& one, const auto& other) {
    return language_match(cell, one) > language_match(cell, other);
  };
  return language_tag(row.cells[0]) != language_tag(row.cells[1]) &&
         (prefers(row.cells[0], languages.target, languages.source) ||
          prefers(row.cells[1], languages.source, languages.target));
}

// "English | Englisch" names one language twice, and is an entry of a glossary.
bool names_two_languages(const Row& row) {
  std::string first;
  return std::ranges::any_of(row.cells, [&](const std::string& cell) {
    if (!is_common_language(cell)) return false;
    if (first.empty()) first = language_tag(cell);
    return language_tag(cell) != first;
  });
}

// Both are signs of a CSV file under another name.
void check_cells(const std::vector<Row>& rows, const Path& file, const Languages& languages) {
  Labels unquoted;
  for (const std::string& cell : rows.front().cells) {
    if (cell.size() > 2 && cell.starts_with('"') && cell.ends_with('"')) {
      unquoted.push_back(cell.substr(1, cell.size() - 2));
    }
  }
  const std::string place = fmt::format("{}:{}", file, rows.front().line);
  if (find_sides(unquoted, {}, languages, place)) {
    refuse("{}: the header is quoted, but quotes are text in TSV; pass --format csv", place);
  }
  if (std::ranges::all_of(rows, [](const Row& row) { return row.full_width < 2; })) {
    refuse("{}: the rows have one cell each; check the format and the delimiter", place);
  }
}

Layout find_layout(const std::vector<Row>& rows, const CorpusOptions& corpus,
                   const Languages& languages) {
  const Labels named = named_columns(corpus);
  const std::optional<Sides> numbered = numbered_sides(named);
  const size_t width = usual(rows, [](const Row& row) { return row.cells.size(); });
  const size_t full_width = usual(rows, [](const Row& row) { return row.full_width; });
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
      if ((is_below_titles && names_two_languages(chosen)) ||
          find_sides(chosen.cells, {}, languages, place)) {
        return {*numbered, rows[index].full_width, index + 1};
      }
    } else if (const auto sides = find_sides(labels, named, languages, place)) {
      if (width > rows[index].full_width) {
        refuse(
            "{}: the header has {} cells, but most rows have {}; quote cells that hold the "
            "delimiter, or give --columns as numbers",
            place, rows[index].full_width, width);
      }
      return {*sides, rows[index].full_width, index + 1};
    } else if (is_below_titles && (names_two_languages(rows[index]) ||
                                   has_language_on_wrong_side(rows[index], languages))) {
      refuse("{}: choose two of the columns ({}) with --langs or --columns", place,
             list_labels(labels));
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
        "--columns 1,2",
        corpus.file, rows.front().line, width);
  }
  return {{0, 1}, 2, 0};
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

void read_table(RowReader& rows, const CorpusOptions& corpus, const Languages& languages,
                const PairSink& sink) {
  std::vector<Row> first;
  while (first.size() < kRowsToJudgeBy) {
    auto row = rows.next();
    if (!row) break;
    first.push_back(std::move(*row));
  }
  if (first.empty()) return;
  check_cells(first, corpus.file, languages);
  const Layout layout = find_layout(first, corpus, languages);
  for (size_t i = layout.first_row; i < first.size(); ++i) {
    sink(pair_in(std::move(first[i]), layout));
  }
  while (auto row = rows.next()) sink(pair_in(std::move(*row), layout));
}

}  // namespace tolk
