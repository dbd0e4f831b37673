#pragma once

#include "config/settings.h"
#include "hub/runtime.h"

namespace tolk {

struct TrainRequest {
  Settings settings;
  bool automatic = false;  // choose what the settings leave open from the corpus and the time
  Path out;
  RuntimeOptions runtime;
};

// Starts the run in `request.out`, or resumes it. False if a signal stopped it; it is then saved.
bool train(const TrainRequest& request);

}  // namespace tolk
