#pragma once

#include <string>

#include "config/settings.h"

namespace tolk {

constexpr std::string_view kNamedCorpora = "data.corpora.";
constexpr const char* kReaderVersion = "data.reader_version";

// `base` with the settings applied. Refuses options that do not fit together.
Config resolve(const Settings& settings, Config base = {});

// `settings` tell where a wrong value came from.
void check_model(const ModelOptions& model, const Settings& settings);

// Whether the settings choose between beam search, sampling and minimum Bayes risk.
bool names_search(const Settings& settings);

// Resets those of a model's own options that would change the meaning of the settings.
void make_way_for(const Settings& settings, DecodingOptions& own);

// Those of `config` that the settings name.
std::vector<Field> fields_set_by(const Settings& settings, Config& config);

std::string to_yaml(Config config);
std::string to_yaml(ModelConfig config);

}  // namespace tolk
