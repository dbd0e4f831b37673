#include "config/config.h"

#include <algorithm>
#include <regex>

#include "base/clock.h"
#include "base/error.h"

namespace tolk {
namespace {

void add_named_corpora(const Settings& settings, DataOptions& data) {
  for (const Setting& setting : settings) {
    if (!setting.key.starts_with(kNamedCorpora)) continue;
    const std::string rest = setting.key.substr(kNamedCorpora.size());
    const std::string name = rest.substr(0, rest.find('.'));
    if (!std::regex_match(name, std::regex(R"(\w[-\w]{0,63})"))) {
      refuse("{}: a corpus's name has only letters, digits, - and _, unlike '{}'", setting.origin,
             name);
    }
    data.corpora[name];
  }
}

void separate_vocabularies(const Settings& settings, Config& config) {
  if (config.training.two_way_steps > 0) {
    refuse("{}: training.two_way_steps needs tokenizer.joint",
           origin_of(settings, {"training.two_way_steps", "tokenizer.joint"}));
  }
  if (!config.model.shares_inputs()) return;
  if (is_set(settings, "model.tied_embeddings")) {
    refuse("{}: two vocabularies cannot share one embedding; set model.tied_embeddings=target",
           origin_of(settings, {"model.tied_embeddings", "tokenizer.joint"}));
  }
  config.model.tied_embeddings = Tying::target;
}

}  // namespace

Config resolve(const Settings& settings, Config base) {
  add_named_corpora(settings, base.data);
  apply_settings(settings, fields_of(base));
  if (!base.tokenizer.joint) separate_vocabularies(settings, base);
  check_model(base.model, settings);
  if (base.data.trees && base.training.join_pairs > 0) {
    refuse("{}: trees cannot be joined; set training.join_pairs=0",
           origin_of(settings, {"training.join_pairs", "data.trees"}));
  }
  try {
    if (!base.training.time.empty()) parse_duration(base.training.time);
  } catch (const InputError& error) {
    refuse("{}: training.time: {}", origin_of(settings, {"training.time"}), error.what());
  }
  return base;
}

bool names_search(const Settings& settings) {
  return is_set(settings, "decoding.beam") || is_set(settings, "decoding.length_penalty") ||
         is_set(settings, "decoding.temperature") || is_set(settings, "decoding.mbr_samples");
}

void make_way_for(const Settings& settings, DecodingOptions& own) {
  if (is_set(settings, "decoding.max_extra_tokens")) own.max_length_ratio = 1;
  if (names_search(settings)) own.mbr_samples = 0;
}

std::vector<Field> fields_set_by(const Settings& settings, Config& config) {
  std::vector<Field> fields = fields_of(config);
  std::erase_if(fields, [&](const Field& field) { return !is_set(settings, field.key); });
  return fields;
}

std::string to_yaml(Config config) { return to_yaml(fields_of(config)); }
std::string to_yaml(ModelConfig config) { return to_yaml(fields_of(config)); }

}  // namespace tolk
