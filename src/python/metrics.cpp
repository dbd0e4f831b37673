// tolk.lib._metrics: scores, without LibTorch.
#include <fmt/ranges.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "metrics/bleu.h"
#include "metrics/chrf.h"
#include "metrics/diagnosis.h"
#include "metrics/ter.h"

namespace tolk::python {
namespace {

namespace nb = nanobind;
using namespace metrics;

using References = std::vector<Lines>;

BleuTokenizer tokenizer_named(const std::string& name) {
  const auto* const found = std::ranges::find(kTokenizerNames, name);
  if (found == kTokenizerNames.end()) {
    throw std::invalid_argument(fmt::format("tokenize must be one of {}, not '{}'",
                                            fmt::join(kTokenizerNames, ", "), name));
  }
  return static_cast<BleuTokenizer>(found - kTokenizerNames.begin());
}

// The score, its signature, and for BLEU the ratio of the lengths.
std::tuple<double, std::string, std::optional<double>> measure(
    const std::string& name, const Lines& hypotheses, const References& references,
    const std::string& language, const std::string& tokenizer, bool lowercase, size_t word_order) {
  const nb::gil_scoped_release unlocked;
  Metric metric;
  if (name == "bleu") {
    metric = bleu(
        {tokenizer.empty() ? default_tokenizer(language, references) : tokenizer_named(tokenizer),
         lowercase});
  } else if (name == "chrf") {
    metric = chrf({.word_order = word_order, .lowercase = lowercase});
  } else if (name == "ter") {
    metric = ter();
  } else {
    throw std::invalid_argument(fmt::format("a metric must be bleu, chrf or ter, not '{}'", name));
  }
  const Counts counts = total(count_segments(metric, hypotheses, references));
  return {metric.score(counts), to_string(make_signature(references.size(), metric.settings)),
          name == "bleu" ? std::optional(length_ratio(counts)) : std::nullopt};
}

}  // namespace

NB_MODULE(_metrics, module) {  // NOLINT(performance-unnecessary-value-param)
  module.attr("version") = TOLK_VERSION;
  module.def("measure", measure);
  module.def("lacks_word_spaces", [](const std::string& language, const References& references) {
    return lacks_word_spaces(language, references);
  });
  module.def("leftover_preprocessing", leftover_preprocessing);
}

}  // namespace tolk::python
