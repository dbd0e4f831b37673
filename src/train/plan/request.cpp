#include "train/plan/request.h"

#include <fmt/ranges.h>

#include <set>

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"
#include "config/replaced_presets.h"
#include "corpus/locate.h"
#include "train/plan/automatic.h"

namespace tolk {
namespace {

// The corpora that these fields name, or nothing if they leave that to the run.
std::optional<std::set<std::string>> named_corpora(const std::vector<Field>& fields) {
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (field.key.starts_with(kNamedCorpora))
      names.insert(field.key.substr(0, field.key.rfind('.')));
  }
  if (names.empty() && std::ranges::count(fields, "data.train.src", &Field::key) == 0) return {};
  return names;
}

void check_same_corpora(const RunFiles& run, Config& stored, const std::vector<Field>& request) {
  const auto had = named_corpora(fields_of(stored)).value();
  const auto names = named_corpora(request).value_or(had);
  // A data set adds corpora of its own.
  if (stored.data.dataset.empty() ? names == had : std::ranges::includes(had, names)) return;
  refuse("{} holds a run on other corpora: [{}] there and [{}] here; choose another --out",
         run.path(), fmt::join(had, ", "), fmt::join(names, ", "));
}

}  // namespace

Config& Request::resolved() const {
  if (!config_) config_ = resolve(settings_, automatic_ ? automatic_base() : Config());
  return *config_;
}

Request Request::with_fitting_preset(const std::optional<Config>& begun) const {
  if (!needs_replaced_preset(settings_, begun)) return *this;
  log::info("Using the preset's earlier version, as {}",
            begun ? "the run did" : "the present one does not take these settings");
  return Request(with_replaced_preset(settings_), automatic_);
}

std::vector<Field> Request::fields() const {
  return automatic_ ? fields_set_by(settings_, resolved()) : fields_of(resolved());
}

Config resumed_config(const RunFiles& run, const Request& request) {
  Config config = run.stored_config();
  const std::vector<Field> stored = fields_of(config);
  Config earlier = config;
  const std::vector<Field> before = fields_of(earlier);
  apply_settings(run.stored_request(), before);
  check_same_corpora(run, config, request.fields());

  std::vector<std::string> conflicts;
  for (const Field& asked : request.fields()) {
    if (asked.key == kReaderVersion && !is_set(request.settings(), asked.key)) continue;
    const Field& field = *std::ranges::find(stored, asked.key, &Field::key);
    const std::string value = asked.get();
    // What was asked before may have been adapted, as a vocabulary shrinks or --time lowers steps.
    // A length cap is learned only if it is not given.
    const bool is_given_cap =
        (asked.key == "decoding.max_extra_tokens" || asked.key == "decoding.max_length_ratio") &&
        is_set(request.settings(), asked.key);
    const bool was_asked = asked.key != kReaderVersion &&
                           value == std::ranges::find(before, asked.key, &Field::key)->get();
    if (value == field.get() || (was_asked && !is_given_cap)) continue;
    if (!field.adjustable) {
      conflicts.push_back(fmt::format("{} is {} there and {} here", field.key, field.get(), value));
    }
    field.set(value);
  }
  if (!conflicts.empty()) {
    refuse(
        "{} holds a different run: {}.\nRepeat its command to resume it, or choose another --out",
        run.path(), fmt::join(conflicts, "; "));
  }
  if (request.is_automatic() && names_search(request.settings()) &&
      !is_set(request.settings(), "training.try_mbr"))
    config.training.try_mbr = false;
  return config;
}

DataOptions locate_run_data(const DataOptions& of_run, const Request& request) {
  DataOptions asked = request.config().data;
  asked.reader_version = of_run.reader_version;
  const bool keeps_files =
      asked.dataset.empty() || (of_run.dataset.empty() && !asked.train.is_given());
  return locate_data(keeps_files ? of_run : asked);
}

}  // namespace tolk
