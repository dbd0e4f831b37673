#include "cli/score_output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/score_table.h"

namespace tolk::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string fixed(double value, int width) { return fmt::format("{:.{}f}", value, width); }

std::string describe(const metrics::Interval& interval, int width) {
  return fmt::format("μ = {} ± {}", fixed(interval.mean, width), fixed(interval.half_width, width));
}

std::string describe(const Score& score, int width) {
  std::string text = fixed(score.value, width);
  if (score.interval) text += fmt::format(" ({})", describe(*score.interval, width));
  if (score.p_value) {
    text += fmt::format(" (p = {:.4f}){}", *score.p_value, *score.p_value <= 0.05 ? "*" : "");
  }
  return text;
}

std::string label(const ScoreColumn& column, const ScoreOptions& options) {
  return column.name + '|' + to_string(column.signature, options.short_signature);
}

std::string text_line(const std::string& label, const Score& score, const ScoreOptions& options) {
  if (options.score_only) return describe(score, options.width);
  return fmt::format("{} = {}{}{}", label, describe(score, options.width),
                     score.details.empty() ? "" : " ", score.details);
}

std::string json_object(const ScoreColumn& column, int width) {
  const auto rounded = [&](double value) { return std::stod(fixed(value, width)); };
  const Score& score = column.scores.front();
  Json object;
  object["name"] = column.name;
  object["score"] = rounded(score.value);
  object["signature"] = to_string(column.signature);
  if (score.interval) {
    object["confidence_mean"] = rounded(score.interval->mean);
    object["confidence_var"] = rounded(score.interval->half_width);
    object["confidence"] = describe(*score.interval, width);
  }
  if (!score.details.empty()) object["verbose_score"] = score.details;
  for (const auto& field : column.signature) object[field.name] = field.value;
  return object.dump(1);
}

Json json_cell(const Score& score, const ScoreOptions& options) {
  if (!options.paired()) return fixed(score.value, options.width);
  Json cell;
  cell["score"] = score.value;
  cell["p_value"] = score.p_value ? Json(*score.p_value) : Json();
  cell["mean"] = score.interval ? Json(score.interval->mean) : Json();
  cell["ci"] = score.interval ? Json(score.interval->half_width) : Json();
  return cell;
}

void print_json_table(std::span<const System> systems, std::span<const ScoreColumn> columns,
                      const ScoreOptions& options) {
  Json rows;
  for (size_t i = 0; i < systems.size(); ++i) {
    rows[i]["system"] = systems[i].name;
    for (const auto& column : columns) rows[i][column.name] = json_cell(column.scores[i], options);
  }
  // A file's name need not be UTF-8.
  fmt::print("{}\n", rows.dump(4, ' ', true, Json::error_handler_t::replace));
}

}  // namespace

void print_sentences(const ScoreColumn& column, const ScoreOptions& options) {
  const std::string start = label(column, options);
  for (const Score& score : column.scores) fmt::print("{}\n", text_line(start, score, options));
}

void print_one_system(std::span<const ScoreColumn> columns, const ScoreOptions& options) {
  const bool json = options.format == "json";
  size_t widest = 0;
  for (const auto& column : columns) widest = std::max(widest, label(column, options).size());
  std::vector<std::string> items;
  for (const auto& column : columns) {
    const std::string start = fmt::format("{:>{}}", label(column, options), widest);
    items.push_back(json && !options.score_only ? json_object(column, options.width)
                                                : text_line(start, column.scores.front(), options));
  }
  if (json && items.size() > 1) {
    fmt::print("[\n{}\n]\n", fmt::join(items, ",\n"));
  } else {
    fmt::print("{}\n", fmt::join(items, "\n"));
  }
}

void print_systems(std::span<const System> systems, std::span<const ScoreColumn> columns,
                   const ScoreOptions& options) {
  if (options.format == "json") {
    print_json_table(systems, columns, options);
    return;
  }
  Table table = {{"System"}};
  for (const System& system : systems) table.push_back({system.name});
  for (const auto& column : columns) {
    table.front().push_back(column.name);
    for (size_t i = 0; i < systems.size(); ++i)
      table[i + 1].push_back(describe(column.scores[i], options.width));
  }
  fmt::print("{}\n", options.format == "latex" ? latex_table(table) : text_table(table));
  if (options.paired()) fmt::print("* differs from the baseline at p <= 0.05\n\n");
  for (const auto& column : columns) fmt::print("{}\n", label(column, options));
}

}  // namespace tolk::cli
