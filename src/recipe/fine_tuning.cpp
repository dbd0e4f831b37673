#include "recipe/fine_tuning.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"

namespace tolk {

Config adopt_model(Config config, const Settings& settings, const ModelFolder& model) {
  Config adopted = config;
  adopted.model = model.config.model;
  adopted.decoding = model.config.decoding;
  adopted.tokenizer.vocab_size = model.tokenizers.target().size();
  adopted.tokenizer.joint = model.tokenizers.is_joint();
  if (config.data.src_lang.empty()) adopted.data.src_lang = model.config.src_lang;
  if (config.data.tgt_lang.empty()) adopted.data.tgt_lang = model.config.tgt_lang;

  std::vector<std::string> ignored;
  const std::vector<Field> asked = fields_of(config);
  const std::vector<Field> taken = fields_of(adopted);
  for (size_t i = 0; i < asked.size(); ++i) {
    const std::string& key = asked[i].key;
    const auto last = std::ranges::find(settings.rbegin(), settings.rend(), key, &Setting::key);
    if (last == settings.rend() || asked[i].get() == taken[i].get()) continue;
    if (key.starts_with("decoding.") || key.ends_with("dropout")) {
      taken[i].set(asked[i].get());
    } else if (last->origin == kCommandLine && key.starts_with("model.")) {
      refuse("{} has {}={}, which fine-tuning cannot change to {}", model.path, key, taken[i].get(),
             asked[i].get());
    } else if (!key.starts_with("data.")) {
      ignored.push_back(fmt::format("{}={}", key, taken[i].get()));
    }
  }
  if (!ignored.empty()) log::info("Keeping the model's own {}", fmt::join(ignored, " "));
  return resolve({}, adopted);
}

}  // namespace tolk
