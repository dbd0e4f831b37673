#include "sweeps/report.h"

#include <fmt/format.h>

#include "html/chart.h"
#include "html/page.h"
#include "metrics/accuracy.h"
#include "metrics/summary.h"
#include "store/history.h"
#include "store/run_files.h"
#include "sweeps/results.h"
#include "sweeps/test_set.h"

namespace tolk {
namespace {

std::string validation_of(const Path& run) {
  const std::optional<Config> config = RunFiles(run).config_if_begun();
  if (!config) return run;
  const int most = config->training.valid_sentences;
  return (most > 0 ? fmt::format("{} lines of ", most) : "") +
         describe_validation_set(config->data, config->training.seed);
}

// Scores on different validation sets cannot be compared, so each set has charts of its own.
std::string curves(const Comparison& comparison) {
  std::vector<html::Chart> training{{"Training loss", "step"}, {"Learning rate", "step"}};
  std::map<std::string, std::vector<html::Chart>> validation;
  for (size_t i = 0; i < comparison.systems.size(); ++i) {
    const System& system = comparison.systems[i];
    for (const Trial& trial : system.trials) {
      std::vector<html::Chart>& own = validation[validation_of(trial.run)];
      if (own.empty()) own = {{"Validation loss", "step"}, {"Validation BLEU", "step"}};
      for (const auto& [chart, field] :
           {std::pair(&training.front(), "loss"), std::pair(&training.back(), "learning_rate"),
            std::pair(&own.front(), "valid_loss"), std::pair(&own.back(), "valid_bleu")}) {
        chart->series.push_back({system.name, i, read_curve(trial.run, field)});
      }
    }
  }
  const auto side_by_side = [](const std::vector<html::Chart>& charts, const std::string& note) {
    const std::string html = charts.front().html() + charts.back().html();
    return html.empty() ? html : fmt::format(R"({}<div class="charts">{}</div>)", note, html);
  };
  std::string html = side_by_side(training, "");
  for (const auto& [name, charts] : validation)
    html += side_by_side(charts,
                         fmt::format(R"(<p class="note">Validated on {}</p>)", html::escape(name)));
  return html;
}

// Of each system's first run. Empty if the sources have nothing to keep.
std::string accuracy_table(const Comparison& comparison, const Glossary* glossary) {
  html::Table table{{"Variant", "Lines with all their tags, %", "chrF inside the tags",
                     "Placeholders, %", "Numbers, %", "Terms, %"}};
  bool has_any = false;
  for (const System& system : comparison.systems) {
    if (system.trials.empty()) continue;
    const metrics::Accuracies found =
        metrics::measure_accuracies(comparison.test.sources, system.trials.front().translations,
                                    comparison.test.references, glossary);
    table.rows.push_back({system.name});
    for (const auto figure : {found.tags.percent(), found.tag_chrf, found.placeholders.percent(),
                              found.numbers.percent(), found.terms.percent()}) {
      table.rows.back().push_back(figure ? fmt::format("{:.1f}", *figure) : "–");
      has_any |= figure.has_value();
    }
  }
  return has_any ? "<h2>What is kept of the source</h2>" + table.html() : "";
}

Comparison text_alone(Comparison comparison) {
  comparison.test.sources = metrics::without_markup(comparison.test.sources);
  comparison.test.references = metrics::without_markup(comparison.test.references);
  for (System& system : comparison.systems) {
    for (Trial& trial : system.trials)
      trial.translations = metrics::without_markup(trial.translations);
  }
  return comparison;
}

std::string length_chart(const Results& results) {
  const Comparison& comparison = results.comparison();
  html::Chart chart{"BLEU by sentence length", "source words"};
  for (const LengthBucket& bucket : length_buckets(comparison.test))
    chart.categories.push_back(bucket.name);
  for (size_t i = 0; i < comparison.systems.size(); ++i) {
    const auto& system_score = results.system_scores()[i];
    if (!system_score) continue;
    Curve points;
    for (const double bleu : system_score->bleu_by_length) points.emplace_back(points.size(), bleu);
    chart.series.push_back({comparison.systems[i].name, i, points});
  }
  return chart.html();
}

// Evenly spaced through the test set, and so not picked.
std::string samples(const Comparison& comparison) {
  constexpr size_t kSamples = 12;
  const TestSet& test = comparison.test;
  const size_t count = std::min(kSamples, test.sources.size());
  std::string html;
  for (size_t sample = 0; sample < count; ++sample) {
    const size_t line = sample * test.sources.size() / count;
    const auto row = [](const char* kind, const std::string& label, const std::string& text) {
      return fmt::format(R"(<dt>{}</dt><dd class="{}" dir="auto">{}</dd>)", html::escape(label),
                         kind, html::escape(text));
    };
    html += R"(<dl class="card sample">)" +
            row("source", fmt::format("Line {}", line + 1), test.sources[line]) +
            row("reference", "Reference", test.references[line]);
    for (const System& system : comparison.systems) {
      if (!system.trials.empty())
        html += row("output", system.name, system.trials.front().translations[line]);
    }
    html += "</dl>\n";
  }
  return html;
}

}  // namespace

std::string report_page(const Comparison& comparison, bool has_markup, const Glossary* glossary) {
  std::vector<std::string> names;
  names.reserve(comparison.systems.size());
  for (const System& system : comparison.systems) names.push_back(system.name);
  const std::string training =
      fmt::format(R"(<h2>Training</h2>{}{})", html::legend(names), curves(comparison));
  if (comparison.test.sources.empty()) return html::page("Report", training);
  const Results results(has_markup ? text_alone(comparison) : comparison);
  const TestSet& test = results.comparison().test;
  const Summary copied = summarize(test.sources, test.references, test.language);
  return html::page(
      "Report",
      fmt::format(
          R"(<h2>Scores</h2><p class="note">On the {} lines of {}{}. A copy of the source has BLEU {:.2f} and chrF {:.2f}.
The interval and the p-value against the first row come from 1,000
resampled test sets; they leave out the differences between seeds.</p>{}{}{}
<h2>Sentence length</h2><div class="charts">{}{}</div><h2>Samples</h2>{})",
          test.sources.size(), html::escape(test.name), has_markup ? ", without their tags" : "",
          copied.bleu, copied.chrf, results.table().html(), accuracy_table(comparison, glossary),
          training, length_chart(results), results.length_table().html(), samples(comparison)));
}

}  // namespace tolk
