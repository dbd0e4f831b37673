#include "translate/load.h"

#include <fmt/ranges.h>

#include <ranges>

#include "base/error.h"
#include "base/machine.h"
#include "config/config.h"
#include "corpus/readers/terms.h"
#include "ops/runtime.h"
#include "store/shortlist_file.h"
#include "store/stored_model.h"
#include "text/language_tags.h"

namespace tolk {
namespace {

void override_decoding(const Settings& overrides, ModelConfig& config) {
  std::vector<Field> fields = fields_of(config);
  std::erase_if(fields, [](const Field& field) { return !field.key.starts_with("decoding."); });
  make_way_for(overrides, config.decoding);
  apply_settings(overrides, fields);
}

void choose_target(const std::string& language, ModelFolder& model) {
  if (language.empty() || model.turn_to(language) ||
      any_language_match(language, model.config.tgt_lang) > 0)
    return;
  std::vector<std::string> targets;
  for (const auto& [code, prompt] : model.prompts()) targets.push_back(code);
  for (const std::string& tag : trained_tags(model.config, model.tokenizers))
    targets.push_back(language_of_tag(tag));
  if (targets.empty()) {
    const std::string& own = model.config.tgt_lang;
    refuse("{}: has no prompt or tag for {}; leave out --to for its one language{}", model.path,
           language, own.empty() ? "" : ", " + own);
  }
  refuse("{}: translates to {}, and not to {}", model.path,
         fmt::join(targets | std::views::take(20), ", "), language);
}

bool uses_int8(const TranslatorSetup& setup, const ModelFolder& model) {
  return setup.int8 || stored_int8_bits(model);
}

Ensemble load_ensemble(const TranslatorSetup& setup, const ModelFolder& first, at::Device device) {
  Ensemble ensemble;
  for (const Path& path : setup.models) {
    ModelFolder folder = ensemble.models.empty() ? first : open_model_folder(path);
    choose_target(first.config.decoding.target_language, folder);
    if (folder.config.tokenizer_sha256 != first.config.tokenizer_sha256) {
      refuse(
          "{} has other subwords than {}; an ensemble's models need the same, which `tolk train "
          "--tokenizer` gives",
          path, first.path);
    }
    const auto storage = uses_int8(setup, folder) ? ops::Storage::int8 : ops::Storage::packed;
    ensemble.models.push_back(std::make_shared<const Transformer>(
        load_model(folder, {.device = device,
                            .precision = decoding_precision(setup.precision, device),
                            .storage = storage})));
  }
  if (first.config.decoding.shortlist) {
    ensemble.shortlist = [list = std::make_shared<const Shortlist>(read_shortlist(first))](
                             const Tokens& source) { return list->tokens_for(source); };
  }
  return ensemble;
}

}  // namespace

int batch_size_for(int stored, const BatchConditions& conditions) {
  const int usual = DecodingOptions().batch_size;
  // A step's launches take as long whatever the batch, and the stored size was chosen for a CPU.
  constexpr int kLeastOnGpu = 256;
  if (conditions.on_gpu) return stored >= usual ? std::max(stored, kLeastOnGpu) : stored;
  // Such weights cost less to read again than a large batch's KV cache.
  constexpr int kInSmallCache = 16;
  const bool has_small_cache = conditions.l2_bytes > 0 && conditions.l2_bytes < (1 << 20);
  return stored == usual && conditions.is_narrow_int8 && has_small_cache ? kInSmallCache : stored;
}

TextTranslator load_translator(const TranslatorSetup& setup) {
  const at::Device device = start_runtime(setup.runtime);
  if (setup.int8 && !device.is_cpu()) refuse("--int8 is for the CPU; leave it out on a GPU");
  ModelFolder first = open_model_folder(setup.models.front());
  const bool is_narrow_int8 = device.is_cpu() && setup.models.size() == 1 &&
                              first.config.model.d_model <= 128 && uses_int8(setup, first);
  int& batch_size = first.config.decoding.batch_size;
  batch_size = batch_size_for(batch_size, {device.is_cuda(), is_narrow_int8, l2_cache_bytes()});
  override_decoding(setup.overrides, first.config);
  if (!setup.likely_target.empty() && !is_set(setup.overrides, "decoding.target_language") &&
      first.turn_to(setup.likely_target))
    first.config.decoding.target_language = first.config.tgt_lang;
  choose_target(first.config.decoding.target_language, first);
  const Languages languages{first.config.src_lang, first.config.tgt_lang};
  Glossary glossary = setup.glossary.empty()
                          ? Glossary()
                          : read_glossary(setup.glossary, {languages, setup.encoding});
  return TextTranslator(load_ensemble(setup, first, device), first.tokenizers, first.config)
      .with_glossary(std::move(glossary));
}

}  // namespace tolk
