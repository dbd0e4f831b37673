#include "cli/score_input.h"

#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "text/lines.h"

namespace tolk::cli {
namespace {

using metrics::Lines;

size_t count_fields(std::string_view line) { return std::ranges::count(line, '\t') + 1; }

// The last column takes all that is left of a line.
std::vector<Lines> split_columns(const Lines& lines, size_t count, std::string_view file) {
  std::vector<Lines> columns(count);
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string_view rest = lines[i];
    if (count_fields(rest) < count) {
      refuse("{}:{}: expected {} tab-separated fields but found {}", file, i + 1, count,
             count_fields(rest));
    }
    for (size_t column = 0; column + 1 < count; ++column) {
      columns[column].emplace_back(rest.substr(0, rest.find('\t')));
      rest.remove_prefix(columns[column].back().size() + 1);
    }
    columns.back().emplace_back(rest);
  }
  return columns;
}

// Tabs separate systems only if every line has them. Otherwise they are part of the text.
size_t count_pasted_systems(const Lines& lines) {
  size_t most = 1;
  for (const std::string_view line : lines) {
    most = std::max(most, count_fields(line.substr(0, line.find_last_not_of(" \t") + 1)));
  }
  if (std::ranges::all_of(lines, [&](const auto& line) { return count_fields(line) >= most; }))
    return most;
  log::warn(
      "the lines on standard input differ in their number of tabs; scoring them as one system");
  return 1;
}

std::vector<System> pasted_systems(const Lines& lines, bool paired) {
  std::vector<System> systems;
  for (Lines& column : split_columns(lines, count_pasted_systems(lines), "standard input")) {
    const size_t number = systems.size() + (paired ? 0 : 1);
    systems.push_back({.name = number == 0 ? "Baseline" : fmt::format("System {}", number),
                       .lines = std::move(column)});
  }
  return systems;
}

// The baseline may come again, as it does in `-i base.txt *.txt`.
std::vector<std::string> distinct_files(const ScoreOptions& options) {
  std::vector<std::string> files;
  for (const std::string& file : options.systems) {
    if (std::ranges::count(files, file) == 0) {
      files.push_back(file);
    } else if (!options.paired() || file != files.front()) {
      refuse("{} is given twice; name each system once", file);
    }
  }
  return files;
}

}  // namespace

ScoreInput read_score_input(const ScoreOptions& options) {
  if (options.references_per_line > 1 && options.references.size() > 1) {
    refuse("--num-refs reads all references from one file, but {} are given",
           options.references.size());
  }
  const std::vector<std::string> names = distinct_files(options);
  std::vector<fs::path> paths(options.references.begin(), options.references.end());
  paths.insert(paths.end(), names.begin(), names.end());
  if (names.empty()) paths.emplace_back("-");
  std::vector<Lines> files = read_aligned(paths, options.encoding);
  if (files.front().empty())
    refuse("there are no lines to score in {} and {}", paths.front(), paths.back());

  ScoreInput input;
  if (names.empty()) input.systems = pasted_systems(files.back(), options.paired());
  for (size_t i = 0; i < names.size(); ++i) {
    input.systems.push_back({.name = (options.paired() && i == 0 ? "Baseline: " : "") + names[i],
                             .lines = std::move(files[options.references.size() + i])});
  }
  files.resize(options.references.size());
  input.references =
      options.references_per_line > 1
          ? split_columns(files.front(), options.references_per_line, options.references.front())
          : std::move(files);
  return input;
}

}  // namespace tolk::cli
