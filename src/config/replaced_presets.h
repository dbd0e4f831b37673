#pragma once

#include <optional>

#include "config/options.h"
#include "config/settings.h"

// A preset or a shipped sweep that has changed keeps its former self as v1/NAME-v1.yaml, so that
// commands and runs from before the change go on working.
namespace tolk {

// Whether a run's configuration has more keys in common with the former than with the present.
bool is_nearer(const Config& former, const Config& present, const Config& begun);

// Whether only the replaced preset takes the other settings, or is nearer to a run that has begun.
bool needs_replaced_preset(const Settings& settings, const std::optional<Config>& begun = {});

// With that preset's settings in place of its successor's.
Settings with_replaced_preset(Settings settings);

}  // namespace tolk
