#include "sweeps/resume.h"

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"
#include "config/presets.h"
#include "config/replaced_presets.h"
#include "store/run_files.h"

namespace tolk {

Sweep read_sweep_for(const Path& folder, const Path& file, const Settings& overrides) {
  const auto read_if_valid = [&](const Path& version) -> std::optional<Sweep> {
    try {
      return read_sweep(version, overrides);
    } catch (const InputError&) {
      return std::nullopt;
    }
  };
  std::optional<Sweep> former = read_if_valid(replaced_file(file));
  if (!former) return read_sweep(file, overrides);
  read_sweep(file, {});  // a slip in an edited sweep is to be reported
  if (std::optional<Sweep> present = read_if_valid(file)) {
    const Job first = list_jobs(*former, folder).front();
    const std::optional<Config> begun = RunFiles(first.run).config_if_begun();
    if (!begun ||
        !is_nearer(resolve(first.settings), resolve(present->variants.front().settings), *begun))
      return *present;
  }
  log::info("Using the sweep's earlier version, which its runs began with or its overrides need");
  return *former;
}

Sweep with_fitting_preset(Sweep sweep, const Path& folder) {
  const auto needs_replaced = [](const Job& job) {
    return needs_replaced_preset(job.settings, RunFiles(job.run).config_if_begun());
  };
  if (std::ranges::none_of(list_jobs(sweep, folder), needs_replaced)) return sweep;
  log::info("Using the preset's earlier version, which a run began with or a variant needs");
  for (Sweep::Variant& variant : sweep.variants)
    variant.settings = with_replaced_preset(variant.settings);
  return sweep;
}

int inherit_rules(std::vector<Job>& jobs, bool on_cpu) {
  const auto stored = [](const Job& job) {
    return RunFiles(job.run).has_trained() ? std::optional(RunFiles(job.run).stored_config())
                                           : std::nullopt;
  };
  const auto leaves_open = [](const Job& job) {
    return !is_set(job.settings, "training.precision");
  };
  const auto first =
      std::ranges::find_if(jobs, [&](const Job& job) { return leaves_open(job) && stored(job); });
  const auto any =
      std::ranges::find_if(jobs, [&](const Job& job) { return stored(job).has_value(); });
  if (any == jobs.end()) return DataOptions().reader_version;
  const Config model = stored(first == jobs.end() ? *any : *first).value();
  for (Job& job : jobs) {
    const Config own = stored(job).value_or(model);
    if (!is_set(job.settings, kReaderVersion)) {
      job.inherited.push_back(fmt::format("{}={}", kReaderVersion, own.data.reader_version));
    }
    Precision precision = own.training.precision;
    if (precision == Precision::automatic && on_cpu)
      precision = Precision::fp32;  // as it then meant
    if (leaves_open(job) && first != jobs.end()) {
      job.inherited.push_back(fmt::format("training.precision={}", name_of(precision)));
    }
  }
  return model.data.reader_version;
}

}  // namespace tolk
