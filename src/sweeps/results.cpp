#include "sweeps/results.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/plural.h"
#include "text/lines.h"

namespace tolk {

html::Table Results::table() const {
  html::Table table{{"Variant", "Parameters", "Perplexity", "BLEU", "95% interval", "BLEU by seed",
                     "chrF", "p", "Training seconds"}};
  const auto& systems = comparison_.systems;
  const bool has_errors =
      std::ranges::any_of(systems, [](const auto& one) { return !one.error.empty(); });
  if (has_errors) table.headings.emplace_back("Error");
  for (size_t i = 0; i < systems.size(); ++i) {
    std::vector<std::string> row{systems[i].name};
    if (const auto& s = system_scores_[i]) {
      row.insert(
          row.end(),
          {std::to_string(s->parameters), fmt::format("{:.2f}", s->perplexity),
           fmt::format("{:.2f}", s->bleu), fmt::format("±{:.2f}", s->bleu_interval),
           fmt::format("{:.2f}", fmt::join(s->bleu_by_trial, " ")), fmt::format("{:.2f}", s->chrf),
           s->p_value ? fmt::format("{:.3f}", *s->p_value) : "",
           fmt::format("{:.0f}", s->train_seconds)});
    }
    row.resize(table.headings.size());
    if (has_errors) row.back() = systems[i].error;
    table.rows.push_back(std::move(row));
  }
  return table;
}

html::Table Results::length_table() const {
  html::Table table{{"BLEU by source words"}};
  for (const auto& [name, lines] : length_buckets(comparison_.test)) {
    table.headings.push_back(fmt::format("{} ({})", name, counted(lines.size(), "line")));
  }
  for (size_t i = 0; i < system_scores_.size(); ++i) {
    const std::optional<SystemScores>& system_score = system_scores_[i];
    if (!system_score) continue;
    std::vector<std::string> row{comparison_.systems[i].name};
    for (const double bleu : system_score->bleu_by_length)
      row.push_back(fmt::format("{:.2f}", bleu));
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::string Results::markdown() const {
  return table().markdown() +
         (comparison_.test.length_limits.empty() ? "" : '\n' + length_table().markdown());
}

std::string Results::json(const Path& folder) const {
  using Json = nlohmann::ordered_json;
  Json all{{"language", comparison_.test.language},
           {"length_limits", comparison_.test.length_limits},
           {"test_set", comparison_.test.name}};
  for (const auto& [name, lines] : length_buckets(comparison_.test)) {
    all["length_buckets"].push_back({{"words", name}, {"lines", lines.size()}});
  }
  for (size_t i = 0; i < system_scores_.size(); ++i) {
    const System& system = comparison_.systems[i];
    Json row{{"name", system.name}, {"runs", Json::array()}};
    if (const auto& s = system_scores_[i]) {
      row.update({{"parameters", s->parameters},
                  {"perplexity", s->perplexity},
                  {"bleu", s->bleu},
                  {"bleu_interval", s->bleu_interval},
                  {"chrf", s->chrf},
                  {"p_value", s->p_value ? Json(*s->p_value) : Json()},
                  {"train_seconds", s->train_seconds},
                  {"bleu_by_length", s->bleu_by_length}});
      for (const Trial& trial : system.trials) {
        row["runs"].push_back({{"folder", trial.run.lexically_relative(folder)},
                               {"bleu", s->bleu_by_trial[row["runs"].size()]},
                               {"perplexity", trial.perplexity}});
      }
    }
    if (!system.error.empty()) row["error"] = system.error;
    all["variants"].push_back(row);
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void Results::write(const Path& folder) const {
  write_file(folder / "results.md", markdown());
  write_file(folder / "results.csv", table().csv());
  write_file(results_file(folder), json(folder));
}

std::optional<Comparison> Results::read(const Path& folder) {
  const Path file = results_file(folder);
  if (!fs::exists(file)) return std::nullopt;
  try {
    const auto all = nlohmann::json::parse(read_file(file));
    const auto test = read_aligned({test_source_file(folder), test_reference_file(folder)});
    Comparison comparison{{test[0], test[1], all.at("language"), all.at("length_limits"),
                           all.value("test_set", test_source_file(folder).string())},
                          {}};
    for (const auto& row : all.at("variants")) {
      System system{.name = row.at("name"), .error = row.value("error", "")};
      for (const auto& trial : row.at("runs")) {
        const Path run = folder / trial.at("folder").get<std::string>();
        system.trials.push_back(
            {run, read_aligned({translations_file(run), test_reference_file(folder)}).front(),
             trial.at("perplexity").is_null() ? INFINITY : trial["perplexity"].get<double>()});
      }
      comparison.systems.push_back(std::move(system));
    }
    return comparison;
  } catch (const nlohmann::json::exception&) {
    refuse("{}: damaged; repeat the `tolk experiment` command to write it again", file);
  }
}

}  // namespace tolk
