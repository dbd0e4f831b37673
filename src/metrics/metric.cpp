#include "metrics/metric.h"

#include "base/error.h"
#include "base/plural.h"
#include "text/unicode.h"

namespace tolk::metrics {
namespace {

Text read_segment(std::string_view line) {
  Text text = to_code_points(line);
  text.resize(trim_end(text).size());
  return text;
}

}  // namespace

std::vector<Counts> count_segments(const Metric& metric, const Lines& hypotheses,
                                   std::span<const Lines> references) {
  for (const Lines& lines : references) {
    if (lines.size() != hypotheses.size()) {
      refuse("cannot score {} against {}", counted(hypotheses.size(), "translation"),
             counted(lines.size(), "reference"));
    }
  }
  if (hypotheses.empty() || references.empty()) refuse("there are no lines to score");

  std::vector<Counts> segments;
  segments.reserve(hypotheses.size());
  std::vector<Text> texts(references.size());
  for (size_t i = 0; i < hypotheses.size(); ++i) {
    for (size_t r = 0; r < references.size(); ++r) texts[r] = read_segment(references[r][i]);
    try {
      segments.push_back(metric.count(read_segment(hypotheses[i]), texts));
    } catch (const InputError& error) {
      refuse("line {}: {}", i + 1, error.what());
    }
  }
  return segments;
}

Counts total(std::span<const Counts> segments) {
  Counts sum(segments.front().size());
  for (const Counts& counts : segments) add(sum, counts);
  return sum;
}

}  // namespace tolk::metrics
