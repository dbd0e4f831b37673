#pragma once

#include <optional>

#include "metrics/metric.h"
#include "text/glossary.h"

// What BLEU does not show: whether a translation keeps what its source has.
namespace tolk::metrics {

struct Accuracy {
  int64_t right = 0;
  int64_t all = 0;

  // Nothing if the sources have none.
  std::optional<double> percent() const;
};

struct Accuracies {
  Accuracy tags;  // lines that have each of their tags once, as well nested as in the source
  Accuracy placeholders;
  Accuracy numbers;
  Accuracy terms;
  // Of the words inside each element, against those inside the reference's.
  std::optional<double> tag_chrf;
};

// Of lines with markup.
Accuracies measure_accuracies(const Lines& sources, const Lines& hypotheses,
                              const Lines& references, const Glossary* glossary = nullptr);

Lines without_markup(const Lines& lines);
// Whether tags would count for much in a score.
bool is_full_of_markup(const Lines& lines);
constexpr std::string_view kMarkupWarning =
    "the references are full of markup, which raises any score; --markup scores the text without "
    "it";

}  // namespace tolk::metrics
