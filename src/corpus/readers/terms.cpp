#include "corpus/readers/terms.h"

#include <span>

#include "base/error.h"
#include "base/log.h"
#include "corpus/readers/labels.h"
#include "corpus/readers/rows.h"
#include "text/file_types.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Such words would be pairs in a corpus, but head a glossary.
constexpr std::array<std::string_view, 2> kTermHeadings{
    "|term|terms|source|src|source term|source text|original|word|begriff|terme|término|termine|",
    "|translation|translations|target|tgt|target term|target "
    "text|übersetzung|traduction|traducción|"
    "traduzione|"};

// A spreadsheet may put a cell in quotes, and then doubles those inside it.
std::string read_cell(std::string_view cell) {
  std::string text = normalize(cell);
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return text;
  std::string inner;
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    inner += text[i];
    if (text[i] != '"') continue;
    ++i;
    if (i + 1 >= text.size() || text[i] != '"') return text;
  }
  return normalize(inner);
}

int heading_fit(const std::string& cell, size_t side, const Reading& reading) {
  if (const int fit = reading.fit(without_filler(cell, reading), side); fit > 0) return 1 + fit;
  return kTermHeadings.at(side).find('|' + fold_case(cell) + '|') == std::string::npos ? 0 : 1;
}

// Nothing if the row is no heading.
std::optional<Sides> sides_in_heading(const Row& row, bool is_first, const Reading& reading,
                                      const Path& file) {
  const auto refuse_columns = [&] {
    refuse(
        "{}:{}: cannot choose among the columns ({}); head two of them 'source' and 'target', and "
        "no other by a language",
        file, row.line, list_labels(row.cells));
  };
  Sides sides{};
  bool has_rival = false;
  int headed = 0;
  for (const size_t side : {0, 1}) {
    std::vector<int> fits;
    fits.reserve(row.cells.size());
    for (const std::string& cell : row.cells) fits.push_back(heading_fit(cell, side, reading));
    const auto best = std::ranges::max_element(fits);
    sides.at(side) = best - fits.begin();
    headed += *best > 0 ? 1 : 0;
    has_rival |= std::ranges::count(fits, *best) > 1;
  }
  if (headed == 2 && sides[0] != sides[1]) {
    if (has_rival) refuse_columns();
    return sides;
  }
  if (!is_first) return std::nullopt;
  if (headed > 0 && row.cells.size() > 2) refuse_columns();
  if (!names_two_languages(row.cells, /*of_any_language=*/true)) return std::nullopt;
  // A model of a family of languages, or of one without a name, may be given any.
  const auto& [source, target] = reading.languages;
  const auto is_one_language = [](const auto& code) {
    return !code.empty() && code != "mul" && language_name(code) != code;
  };
  if (row.cells.size() > 2 || (is_one_language(source) && is_one_language(target)))
    refuse_columns();
  return Sides{0, 1};
}

std::vector<Row> read_term_rows(std::unique_ptr<TextStream> stream, CorpusFormat format) {
  LineReader lines(std::move(stream));
  RowReader reader(lines, format, {}, [](int64_t /*line*/) { return Quotes::text; });
  std::vector<Row> rows;
  while (auto row = reader.next()) {
    for (std::string& cell : row->cells) {
      if (!is_valid_utf8(cell)) refuse_encoding(lines.name(), row->line);
      cell = reader.quotes_are_text() ? read_cell(cell) : normalize(cell);
    }
    rows.push_back(std::move(*row));
  }
  return rows;
}

std::vector<Glossary::Entry> terms_in(const std::vector<Row>& rows, CorpusFormat format,
                                      const Reading& reading, const Path& file) {
  constexpr size_t kRowsAboveTerms = 10;
  const auto is_title = [](const Row& row) { return row.cells.size() == 1; };
  size_t first = std::ranges::find_if_not(rows, is_title) - rows.begin();
  if (first == rows.size()) first = 0;
  std::optional<Sides> sides;
  for (size_t i = first; !sides && i < rows.size() && i <= kRowsAboveTerms; ++i) {
    sides = sides_in_heading(rows[i], i == first, reading, file);
    if (!sides) continue;
    if (i > first && rows[first].cells.size() >= rows[i].cells.size()) {
      refuse(
          "{}:{}: this reads as a heading, but has terms above it; begin the file with a heading",
          file, rows[i].line);
    }
    first = i + 1;
  }
  const auto [source, target] = sides.value_or(Sides{0, 1});
  std::vector<Glossary::Entry> entries;
  for (const auto& [cells, line, width] : std::span(rows).subspan(first)) {
    if (std::max(source, target) >= cells.size() || cells[source].empty() ||
        cells[target].empty()) {
      refuse(
          "{}:{}: expected a source term and a target term; complete or remove the row{}", file,
          line,
          format == CorpusFormat::csv ? "" : ", put a tab between them, or name a CSV file .csv");
    }
    if (!sides && cells.size() > 2 && !has_letters(cells[source])) {
      refuse("{}:{}: the first column is no term; head the columns 'source' and 'target'", file,
             line);
    }
    entries.push_back({cells[source], cells[target], line});
  }
  return entries;
}

}  // namespace

Glossary read_glossary(const Path& file, const Reading& reading) {
  auto stream = std::make_unique<TextStream>(file, reading.text_encoding());
  const std::string extension = fold_case(without_compression(stream->name()).extension().string());
  const CorpusFormat format = extension == ".csv" ? CorpusFormat::csv : CorpusFormat::tsv;
  const std::vector<Glossary::Entry> entries =
      extension == ".tbx" || stream->peek().starts_with("<?xml")
          ? read_tbx(*stream, reading)
          : terms_in(read_term_rows(std::move(stream), format), format, reading, file);
  if (entries.empty()) log::warn("{}: there are no terms in it", file);
  return {file, entries};
}

}  // namespace tolk
