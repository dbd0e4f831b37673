#pragma once

#include "metrics/metric.h"

namespace tolk::metrics {

// Labelled bracket F1 of trees that are written as "(S (NP XX XX )NP (VP XX )VP . )S", against the
// first reference. A leaf with a letter or digit is a word; the others are punctuation, which spans
// leave out. A hypothesis that is no tree over the reference's leaves is malformed, and finds
// nothing.
Metric brackets();

}  // namespace tolk::metrics
