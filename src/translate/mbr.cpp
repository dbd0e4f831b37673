#include "translate/mbr.h"

#include <algorithm>

#include "metrics/chrf.h"
#include "text/unicode.h"

namespace tolk {

std::vector<size_t> rank_by_expected_chrf(std::span<const std::string> samples) {
  static const metrics::Metric chrf = metrics::chrf();
  std::vector<metrics::Text> texts;
  for (const std::string& sample : samples) texts.push_back(to_code_points(sample));
  std::vector<size_t> distinct;
  std::vector<double> utility(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    if (std::ranges::count(samples.first(i), samples[i]) > 0) continue;
    distinct.push_back(i);
    for (const metrics::Text& other : texts)
      utility[i] += chrf.score(chrf.count(texts[i], {&other, 1}));
  }
  std::ranges::stable_sort(distinct, std::greater(), [&](size_t i) { return utility[i]; });
  return distinct;
}

}  // namespace tolk
