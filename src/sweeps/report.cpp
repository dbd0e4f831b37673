#include "sweeps/report.h"

#include <fmt/format.h>

#include "html/chart.h"
#include "html/page.h"
#include "store/history.h"
#include "sweeps/results.h"

namespace tolk {
namespace {

std::string curves(const Comparison& comparison) {
  std::string html;
  for (const auto& [field, title] :
       {std::pair("loss", "Training loss"), std::pair("learning_rate", "Learning rate"),
        std::pair("valid_loss", "Validation loss"), std::pair("valid_bleu", "Validation BLEU")}) {
    html::Chart chart{title, "step"};
    for (size_t i = 0; i < comparison.systems.size(); ++i) {
      const System& system = comparison.systems[i];
      for (const Trial& trial : system.trials)
        chart.series.push_back({system.name, i, read_curve(trial.run, field)});
    }
    html += chart.html();
  }
  return html;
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

std::string report_page(const Comparison& comparison) {
  std::vector<std::string> names;
  names.reserve(comparison.systems.size());
  for (const System& system : comparison.systems) names.push_back(system.name);
  const std::string training = fmt::format(R"(<h2>Training</h2>{}<div class="charts">{}</div>)",
                                           html::legend(names), curves(comparison));
  if (comparison.test.sources.empty()) return html::page("Report", training);
  const Results results(comparison);
  return html::page(
      "Report",
      fmt::format(
          R"(<h2>Scores</h2><p class="note">On {} lines. The interval and the p-value against the first row come from 1,000
resampled test sets; they leave out the differences between seeds.</p>{}{}
<h2>Sentence length</h2><div class="charts">{}{}</div><h2>Samples</h2>{})",
          comparison.test.sources.size(), results.table().html(), training, length_chart(results),
          results.length_table().html(), samples(comparison)));
}

}  // namespace tolk
