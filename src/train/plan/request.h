#pragma once

#include <optional>

#include "store/run_files.h"

namespace tolk {

// What the user asked for.
class Request {
 public:
  // If `automatic`, what the settings leave open is chosen from the corpus and the time.
  explicit Request(Settings settings, bool automatic = false)
      : settings_(std::move(settings)), automatic_(automatic) {}

  const Settings& settings() const { return settings_; }
  bool is_automatic() const { return automatic_; }
  // Resolved at first use, so that of several ranks only the one that reports it meets an error.
  const Config& config() const { return resolved(); }
  // As it is, or under the preset that its own replaces, if that is what it or the run needs.
  Request with_fitting_preset(const std::optional<Config>& begun = {}) const;
  // Its keys. A configuration file stands for all of them, since its defaults are part of it.
  std::vector<Field> fields() const;

 private:
  Config& resolved() const;

  Settings settings_;
  bool automatic_;
  mutable std::optional<Config> config_;
};

// The run's configuration, with what `request` changes against the request that the run was last
// given. Refuses, showing the difference, a change that a run cannot take midway.
Config resumed_config(const RunFiles& run, const Request& request);

// Where this host finds the data of a run that has begun. A data set is fetched again, as this may
// be another host. A run that began on files of its own, before its preset named a set, keeps them.
DataOptions locate_run_data(const DataOptions& of_run, const Request& request);

}  // namespace tolk
