#include "train/plan/fine_tuning.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"
#include "corpus/directions.h"
#include "store/run_files.h"

namespace tolk {
namespace {

// For a corpus that names none.
std::string default_target(const ModelFolder& model) {
  if (!model.config.tgt_lang.empty()) return model.config.tgt_lang;
  const std::string& stored = model.config.decoding.target_language;
  if (stored.empty() && !model.config.language_pairs.empty() && model.has_several_targets())
    refuse("{}: has several target languages; name the corpus's with --to", model.path);
  if (!stored.empty())
    log::info("The corpus names no target language, and is taken as {}; --to names another",
              stored);
  return stored;
}

}  // namespace

bool keeps_languages(const DataOptions& data, const ModelFolder& model) {
  return std::ranges::all_of(directions_of(data), [&](const Languages& direction) {
    return model.may_translate(direction);
  });
}

Config adopt_model(Config config, const Settings& settings, ModelFolder model) {
  model.turn_to(config.data.tgt_lang);
  Config adopted = config;
  adopted.model = model.config.model;
  adopted.decoding = model.config.decoding;
  make_way_for(settings, adopted.decoding);
  // It was chosen for the weights that this run starts from, so it is tried anew.
  if (std::exchange(adopted.decoding.mbr_samples, 0) > 0 && !is_set(settings, "training.try_mbr"))
    adopted.training.try_mbr = true;
  if (!is_set(settings, "data.trees") && model.config.decoding.grammar == OutputGrammar::tree)
    adopted.data.trees = true;
  adopted.tokenizer.joint = model.tokenizers.is_joint();
  // A corpus that names another language on one side says nothing of its other side.
  if (DataOptions& data = adopted.data; keeps_languages(data, model)) {
    const Languages named = directions_of(data).front();
    if (named.source.empty()) data.src_lang = model.config.src_lang;
    if (named.target.empty()) data.tgt_lang = default_target(model);
  }

  std::vector<std::string> ignored;
  const std::vector<Field> asked = fields_of(config);
  const std::vector<Field> taken = fields_of(adopted);
  for (size_t i = 0; i < asked.size(); ++i) {
    const std::string& key = asked[i].key;
    const auto last = std::ranges::find(settings.rbegin(), settings.rend(), key, &Setting::key);
    if (last == settings.rend() || asked[i].get() == taken[i].get()) continue;
    if (key.starts_with("decoding.") || key.ends_with("dropout")) {
      taken[i].set(asked[i].get());
    } else if (!last->is_from_file && key.starts_with("model.")) {
      refuse("{} has {}={}, which fine-tuning cannot change to {}", model.path, key, taken[i].get(),
             asked[i].get());
    } else if (!key.starts_with("data.")) {
      ignored.push_back(fmt::format("{}={}", key, taken[i].get()));
    }
  }
  if (config.decoding.shortlist) log::info("A fine-tuned model has no shortlist, so that is off");
  adopted.decoding.shortlist = false;
  if (!ignored.empty()) log::info("Keeping the model's own {}", fmt::join(ignored, " "));
  return resolve({}, adopted);
}

Settings further_training(const Path& run, int steps) {
  if (!RunFiles(run).has_trained()) {
    refuse("{}: not a run's folder, so its corpus is unknown; fine-tune with `tolk train --init`",
           run);
  }
  Settings settings = RunFiles(run).stored_settings();
  std::erase_if(settings,
                [](const Setting& setting) { return setting.key.starts_with("data.general."); });
  const Config config = resolve(settings);
  for (const Path& file : config.data.all_files()) {
    if (fs::exists(file)) continue;
    refuse("{}: missing, and {} was trained with it; put it back, or leave out --fine-tune", file,
           run);
  }
  std::erase_if(settings, [](const Setting& setting) { return setting.key.starts_with("model."); });
  const auto set = [&](const char* key, const auto& value) {
    settings.push_back(from_command_line(std::string("training.") + key, fmt::format("{}", value)));
  };
  set("learning_rate", config.peak_learning_rate() / 2);
  set("schedule", "linear");
  set("warmup_steps", steps / 10);
  for (const char* key : {"max_steps", "valid_steps", "checkpoint_steps"}) set(key, steps);
  set("two_way_steps", 0);
  set("moving_average", 0);
  set("keep_start", 0);
  set("time", "");
  set("init_vocabulary", "keep");
  settings.push_back(from_command_line("tokenizer.from", ""));
  return settings;
}

}  // namespace tolk
