#pragma once

#include <functional>
#include <limits>

#include "base/runtime_options.h"
#include "corpus/training_data.h"
#include "train/plan/passes.h"
#include "train/plan/request.h"

namespace tolk {

struct Resources {
  Workers workers{};
  double memory = std::numeric_limits<double>::infinity();  // of the device
  // What a new run stores in place of `auto`.
  Precision automatic_precision = Precision::automatic;
  // The arithmetic that the run's time allows, if it has a time.
  std::function<std::optional<double>(const TrainingOptions&)> flops = nullptr;
  // The target tokens that it allows, by the speed of this configuration's steps.
  std::function<double(const Config&, const TrainingData&)> tokens = nullptr;
  RuntimeOptions runtime{};  // for translate_with
};

struct Plan {
  Config config;
  TrainingData data;
};

// All that comes before the first step of a new run: finds and reads the corpus, settles the
// configuration, learns or adopts the subwords and encodes the text.
Plan plan_run(const Request& request, const Resources& resources);

}  // namespace tolk
