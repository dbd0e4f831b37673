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

// The other corpus sections have the keys of data.train, so the reference lists those once.
std::vector<Field> fields_to_explain(Config& defaults) {
  std::vector<Field> fields = fields_of(defaults);
  std::erase_if(fields, [](const Field& field) {
    return field.key.starts_with("data.valid.") || field.key.starts_with("data.general.");
  });
  return fields;
}

constexpr const char* kCorpusSections =
    "data.corpora.NAME adds a corpus, and has the keys of data.train. data.valid has them too, but "
    "for weight and those after it. So has data.general, a test set on which fine-tuning reports "
    "what was forgotten.\n";

}  // namespace

Config resolve(const Settings& settings, Config base) {
  add_named_corpora(settings, base.data);
  apply_settings(settings, fields_of(base));
  if (!base.tokenizer.joint) separate_vocabularies(settings, base);
  check_model(base.model, settings);
  if (base.data.trees && base.training.join_pairs > 0) {
    refuse("{}: two trees end to end are no tree; set training.join_pairs=0",
           origin_of(settings, {"training.join_pairs", "data.trees"}));
  }
  if (!base.training.time.empty()) parse_duration(base.training.time);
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

std::string options_as_text() {
  Config defaults;
  std::string text;
  for (const Field& field : fields_to_explain(defaults)) {
    text += fmt::format("  {}={}  ({})\n      {}\n", field.key, field.get(), field.accepts,
                        field.meaning);
  }
  return text + kCorpusSections;
}

std::string options_as_markdown() {
  Config defaults;
  std::string table = "| Key | Default | Values | Meaning |\n| --- | --- | --- | --- |\n";
  for (const Field& field : fields_to_explain(defaults)) {
    table += fmt::format("| `{}`{} | {} | {} | {} |\n", field.key, field.adjustable ? " †" : "",
                         field.get(), field.accepts, field.meaning);
  }
  return table + '\n' + kCorpusSections;
}

}  // namespace tolk
