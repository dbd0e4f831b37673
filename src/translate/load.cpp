#include "translate/load.h"

#include "base/error.h"
#include "ops/runtime.h"
#include "store/shortlist_file.h"
#include "store/stored_model.h"

namespace tolk {
namespace {

void override_decoding(const Settings& overrides, ModelConfig& config) {
  std::vector<Field> fields = fields_of(config);
  std::erase_if(fields, [](const Field& field) { return !field.key.starts_with("decoding."); });
  if (is_set(overrides, "decoding.max_extra_tokens")) config.decoding.max_length_ratio = 1;
  apply_settings(overrides, fields);
}

std::shared_ptr<const Glossary> load_glossary(const TranslatorSetup& setup,
                                              const ModelFolder& model) {
  if (setup.glossary.empty()) return nullptr;
  auto glossary = std::make_shared<const Glossary>(
      setup.glossary, setup.encoding, Languages{model.config.src_lang, model.config.tgt_lang});
  for (const Glossary::Entry& entry : glossary->entries()) {
    if (!encode_term(model.tokenizers.target(), entry.target).empty()) continue;
    refuse("{}:{}: the model's subwords cannot spell '{}'", setup.glossary, entry.line,
           entry.target);
  }
  return glossary;
}

Ensemble load_ensemble(const TranslatorSetup& setup, const ModelFolder& first, at::Device device) {
  Ensemble ensemble;
  for (const Path& path : setup.models) {
    const ModelFolder folder = ensemble.models.empty() ? first : open_model_folder(path);
    if (folder.config.tokenizer_sha256 != first.config.tokenizer_sha256) {
      refuse("{} has other subwords than {}; an ensemble's models need the same", path, first.path);
    }
    const auto storage =
        setup.int8 || stored_int8_bits(folder) ? ops::Storage::int8 : ops::Storage::packed;
    ensemble.models.push_back(std::make_shared<const Transformer>(
        load_model(folder, {.device = device, .storage = storage})));
  }
  if (first.config.decoding.shortlist) {
    ensemble.shortlist = [list = std::make_shared<const Shortlist>(read_shortlist(first))](
                             const Tokens& source) { return list->tokens_for(source); };
  }
  return ensemble;
}

}  // namespace

TextTranslator load_translator(const TranslatorSetup& setup) {
  const at::Device device = start_runtime(setup.runtime);
  if (setup.int8 && !device.is_cpu()) refuse("--int8 is for the CPU; leave it out on a GPU");
  ModelFolder first = open_model_folder(setup.models.front());
  override_decoding(setup.overrides, first.config);
  const auto glossary = load_glossary(setup, first);
  return {load_ensemble(setup, first, device), first.tokenizers, first.config, glossary};
}

}  // namespace tolk
