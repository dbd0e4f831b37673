#include "train/plan/plan.h"

#include "base/error.h"
#include "base/log.h"
#include "corpus/datasets.h"
#include "text/unicode.h"
#include "train/plan/automatic.h"
#include "train/plan/fine_tuning.h"
#include "train/plan/length_cap.h"
#include "train/plan/model_size.h"

namespace tolk {
namespace {

// As one does that spells numbers out, or reverses digits.
bool translates_numbers(const TrainingData& data) {
  constexpr size_t kSample = 1000;
  size_t seen = 0;
  size_t changed = 0;
  for (size_t i = 0; i < data.train.size(); i += 1 + (data.train.size() / kSample), ++seen) {
    const std::string source = data.tokenizers.source().decode(data.train[i].source);
    if (has_letters(source) || !has_words(source)) continue;
    changed += source == data.tokenizers.target().decode(data.train[i].target) ? 0 : 1;
  }
  return 10 * changed > seen;
}

}  // namespace

Plan plan_run(const Request& request, const Resources& resources) {
  Config config = request.config();
  const auto settle_precision = [&] {
    Precision& precision = config.training.precision;
    if (precision == Precision::automatic) precision = resources.automatic_precision;
  };
  settle_precision();
  std::optional<ModelFolder> start;
  if (!config.training.init.empty()) start = open_model_folder(config.training.init);
  if (!start && config.data.general.is_given())
    refuse("data.general shows what fine-tuning forgets; give --init, or leave it out");
  if (!start && (config.training.freeze != Frozen::nothing || config.training.keep_start > 0))
    refuse(
        "training.freeze and keep_start would keep random weights; give --init, or leave them out");
  const bool may_shorten = config.training.micro_batch_tokens == 0;
  // At once, and not after minutes of reading.
  if (Config trial = config; !start)
    fit_to_memory(trial, resources.workers, resources.memory, may_shorten);
  config.data = locate_data(config.data);
  if (start) config = adopt_model(config, request.settings(), *start);

  TrainingText text(config.data, config.training.seed);
  if (request.is_automatic()) {
    const auto flops = resources.flops ? resources.flops(config.training) : std::nullopt;
    config = start ? choose_fine_tuning(config, request.settings(), text.size(), flops,
                                        keeps_languages(config.data, *start))
                   : choose_recipe(config, request.settings(), text.size(), flops);
    settle_precision();  // the settings were applied again
    log::info("Chose {}", describe_recipe(config));
  }
  fit_to_memory(config, resources.workers, resources.memory, may_shorten);
  const Tokenizers tokenizers = start ? start->tokenizers : text.learn_tokenizers(config.tokenizer);
  config.tokenizer.vocab_size = std::max(tokenizers.source().size(), tokenizers.target().size());
  TrainingData data =
      text.encode(tokenizers, config.model.max_positions, resources.workers.threads);
  if (!is_set(request.settings(), "decoding.max_extra_tokens") &&
      !is_set(request.settings(), "decoding.max_length_ratio")) {
    (start ? widen_length_cap : learn_length_cap)(data.train, config.decoding);
  }
  if (!is_set(request.settings(), "decoding.copy_numbers") && translates_numbers(data)) {
    config.decoding.copy_numbers = false;
  }
  return {config, std::move(data)};
}

}  // namespace tolk
