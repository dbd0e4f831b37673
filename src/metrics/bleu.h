#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "metrics/metric.h"
#include "metrics/tokenizers.h"

namespace tolk::metrics {

// How an order without matches is kept from making the score zero (Chen and Cherry 2014).
enum class Smoothing : std::uint8_t { none, floor, add_k, exponential };

// As in flags and signatures, in the order of the enumeration.
constexpr std::array<std::string_view, 4> kSmoothingNames = {"none", "floor", "add-k", "exp"};

struct BleuOptions {
  BleuTokenizer tokenizer = BleuTokenizer::mteval_13a;
  bool lowercase = false;
  Smoothing smoothing = Smoothing::exponential;
  std::optional<double> smoothing_value = std::nullopt;  // 0.1 for floor and 1 for add-k
  bool effective_order = false;  // leave out the orders that the hypothesis is too short for
};

// Papineni et al. 2002.
Metric bleu(const BleuOptions& options = {});

// The hypotheses' length over the references', from BLEU's counts.
double length_ratio(const Counts& counts);

}  // namespace tolk::metrics
