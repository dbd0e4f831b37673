#include "train/plan/plan.h"

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"
#include "corpus/directions.h"
#include "corpus/locate.h"
#include "train/plan/automatic.h"
#include "train/plan/fine_tuning.h"
#include "train/plan/length_cap.h"
#include "train/plan/model_size.h"
#include "train/plan/numbers.h"
#include "train/plan/synthetic.h"
#include "train/plan/vocabulary.h"
#include "translate/tree_grammar.h"

namespace tolk {
namespace {

void check_without_init(const Config& config) {
  if (config.data.general.is_given())
    refuse("data.general shows what fine-tuning forgets; give --init, or leave it out");
  if (config.training.freeze != Frozen::nothing || config.training.keep_start > 0)
    refuse(
        "training.freeze and keep_start would keep random weights; give --init, or leave them out");
}

// --to names the language of a corpus that does not, and else must be one of the corpora's.
void apply_target_language(const std::string& language, DataOptions& data) {
  if (language.empty()) return;
  const std::vector<Languages> directions = directions_of(data);
  if (directions.front().target.empty()) {
    data.tgt_lang = language;
  } else if (std::ranges::none_of(directions, [&](const Languages& direction) {
               return any_language_match(language, direction.target) > 0;
             })) {
    refuse(
        "--to {}: no corpus has that target language; leave it out, or set the tgt_lang of the "
        "corpus that is in it",
        language);
  }
}

Config choose_automatically(Config given, const Settings& settings,
                            const std::optional<ModelFolder>& start, const CorpusSize& corpus,
                            const TrainingData& data, const Resources& resources) {
  // The settings are applied again, and may say `auto` for what has been settled since.
  const auto settled = [&](Config config) {
    config.training.precision = given.training.precision;
    config.training.init_vocabulary = given.training.init_vocabulary;
    return config;
  };
  const bool stays = start && keeps_languages(given.data, *start) &&
                     given.training.init_vocabulary == InitVocabulary::keep;
  const bool is_fine_tuning = stays || (start && start->tokenizers.files().target_vocabulary);
  if (!is_fine_tuning && !is_set(settings, "training.softmax_share"))
    given.training.softmax_share = choose_softmax_share(given, resources.workers);
  if (!is_fine_tuning && !is_set(settings, "training.copy_augmentation") && copies_numbers(data))
    given.training.copy_augmentation = 0.2;
  if (!is_fine_tuning && !names_search(settings) && !is_set(settings, "training.try_mbr"))
    given.training.try_mbr = true;
  const auto choose = [&](std::optional<double> flops) {
    if (is_fine_tuning) return choose_fine_tuning(given, settings, corpus, flops, stays);
    return (start ? choose_transfer : choose_recipe)(given, settings, corpus, flops);
  };
  const auto flops = resources.flops ? resources.flops(given.training) : std::nullopt;
  Config guess = settled(choose(flops));
  if (!flops) return guess;
  // Peak throughput says only which model is worth timing: steps reach from 15% to 90% of it.
  fit_to_memory(guess, resources.workers, resources.memory, given.training.micro_batch_tokens == 0);
  return settled(choose(flops_for(guess, resources.tokens(guess, data))));
}

void choose_grammar(Config& config, const Settings& settings, const Tokenizer& target) {
  DecodingOptions& decoding = config.decoding;
  if (!is_set(settings, "decoding.grammar")) {
    const bool parses = config.data.trees && !find_brackets(target).empty();
    decoding.grammar = parses ? OutputGrammar::tree : OutputGrammar::none;
  }
  // Refused now, and not at the first validation.
  if (decoding.grammar == OutputGrammar::tree) require_brackets(target);
  if (!config.data.trees) return;
  // A tree is of the whole line, word for word.
  if (!is_set(settings, "decoding.split_sentences")) decoding.split_sentences = false;
  if (!is_set(settings, "decoding.protect")) decoding.protect = false;
}

void learn_decoding(Config& config, const Settings& settings, const TrainingData& data) {
  DecodingOptions& decoding = config.decoding;
  const bool has_own_subwords =
      config.training.init.empty() || config.training.init_vocabulary == InitVocabulary::replace;
  if (!is_set(settings, "decoding.max_extra_tokens") &&
      !is_set(settings, "decoding.max_length_ratio")) {
    (has_own_subwords ? learn_length_cap : widen_length_cap)(data.train, decoding);
  }
  choose_grammar(config, settings, data.tokenizers.target());
  if (!is_set(settings, "decoding.copy_numbers") && translates_numbers(data))
    decoding.copy_numbers = false;
  if (!is_set(settings, "decoding.guess_capitals") && has_own_subwords)
    decoding.guess_capitals = false;
  if (!is_set(settings, "decoding.target_language")) {
    const bool is_tagged =
        !tag_of({"", config.data.tgt_lang}, config.data, data.tokenizers.source()).empty();
    decoding.target_language = is_tagged ? config.data.tgt_lang : "";
  }
}

}  // namespace

Plan plan_run(const Request& request, const Resources& resources) {
  const Settings& settings = request.settings();
  Config config = request.config();
  if (config.training.precision == Precision::automatic)
    config.training.precision = resources.automatic_precision;
  const bool may_shorten = config.training.micro_batch_tokens == 0;
  // What can be refused is, at once and not after minutes of reading.
  std::optional<ModelFolder> start;
  if (Config trial = config; config.training.init.empty()) {
    check_without_init(config);
    fit_to_memory(trial, resources.workers, resources.memory, may_shorten);
  } else {
    start = open_model_folder(config.training.init);
  }
  config.data = locate_data(config.data);
  apply_target_language(config.decoding.target_language, config.data);
  if (config.training.two_way_steps > 0 && directions_of(config.data).size() > 1)
    refuse(
        "training.two_way_steps is for one language pair; give the reverse corpora in its place");
  const DataOptions named = config.data = with_synthetic_sides(config.data, resources.runtime);
  if (start) config = adopt_model(config, settings, *start);

  TrainingText text(config.data, config.training.seed);
  for (const std::string& symptom : text.symptoms()) log::warn("{}", symptom);
  if (request.is_automatic() && !is_set(settings, "tokenizer.vocab_size"))
    config.tokenizer.vocab_size = choose_vocab_size(config, text.size(), resources.workers);
  const Tokenizers tokenizers = choose_tokenizers(config, settings, named, start, text);
  TrainingData data =
      text.encode(tokenizers, config.model.max_positions, resources.workers.threads);
  if (request.is_automatic()) {
    config = choose_automatically(config, settings, start, text.size(), data, resources);
    log::info("Chose {}", describe_recipe(config));
  }
  fit_to_memory(config, resources.workers, resources.memory, may_shorten);
  learn_decoding(config, settings, data);
  return {config, std::move(data)};
}

}  // namespace tolk
