#include "train/plan/automatic.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/clock.h"
#include "config/config.h"
#include "train/plan/model_size.h"

namespace tolk {
namespace {

struct Size {
  int encoder_layers;
  int decoder_layers;
  int d_model;
  int d_ff;
  int heads;
};

// A decoder layer costs half as much again as an encoder layer, and gains less.
constexpr std::array<Size, 7> kSizes{{{2, 2, 128, 256, 4},
                                      {4, 2, 128, 256, 4},
                                      {4, 2, 192, 384, 4},
                                      {6, 3, 192, 512, 4},
                                      {6, 4, 256, 768, 4},
                                      {6, 4, 384, 1536, 4},
                                      {6, 6, 512, 2048, 8}}};

constexpr double kBytesPerToken = 4.1;
// Training's share of peak GEMM throughput, with Muon and validation counted in.
constexpr double kUsefulShare = 0.6;
constexpr double kMaxEpochs = 150;

int rounded(double value, int unit) {
  return unit * static_cast<int>(std::clamp(std::round(value / unit), 1.0, 1e9 / unit));
}

double corpus_tokens(const CorpusSize& corpus) { return corpus.target_bytes / kBytesPerToken; }

// The parameters that a step multiplies by, which a sampled softmax makes fewer.
double active_parameters(Config config) {
  constexpr double kSubwordsOfABatch = 1000;
  int& size = config.tokenizer.vocab_size;
  size =
      std::min(size, static_cast<int>(kSubwordsOfABatch + (config.training.softmax_share * size)));
  return count_parameters(config);
}

// The target tokens that the run will train on.
double planned_tokens(const Config& config, const CorpusSize& corpus, std::optional<double> flops) {
  const double epoch = corpus_tokens(corpus);
  if (!flops) return epoch * std::clamp(12e6 / epoch, 3.0, 40.0);
  return std::min(kUsefulShare * *flops / (6 * active_parameters(config)), kMaxEpochs * epoch);
}

// A piece is worth having if the run will meet it often enough, so a short run gets fewer.
int vocabulary_for(const CorpusSize& corpus, double tokens) {
  constexpr int kBytesAndSpecialTokens = 259;
  const double share_read = std::min(1.0, tokens / 3 / corpus_tokens(corpus));
  const double merges =
      0.11 * std::pow(share_read * (corpus.source_bytes + corpus.target_bytes), 0.75);
  return kBytesAndSpecialTokens + corpus.characters +
         rounded(std::clamp(merges, 500.0, 32'000.0), 100);
}

Config with_size(Config config, const Size& size) {
  config.model.encoder_layers = size.encoder_layers;
  config.model.decoder_layers = size.decoder_layers;
  config.model.d_model = size.d_model;
  config.model.d_ff = size.d_ff;
  config.model.heads = size.heads;
  return config;
}

// A larger model needs more text to learn from, and more tokens for each parameter to catch up.
bool can_be_trained(Config config, const CorpusSize& corpus, std::optional<double> flops) {
  const double tokens = planned_tokens(config, corpus, flops);
  config.tokenizer.vocab_size = 0;
  const double in_layers = count_parameters(config);
  return in_layers <= 8 * corpus_tokens(corpus) &&
         tokens >= 4 * in_layers * std::sqrt(in_layers / 1e6);
}

double dropout_for(double epochs) {
  if (epochs < 6) return 0;
  if (epochs < 32) return 0.1;
  return epochs < 64 ? 0.15 : 0.3;
}

// At width 128. A short run has less time to get anywhere.
double muon_rate_for(double steps) {
  return std::clamp(0.01 * std::pow(1900 / steps, 0.2), 0.008, 0.012);
}

// The warm-up, checkpoints and validations of a run of about `steps`.
void set_intervals(TrainingOptions& training, double steps) {
  training.warmup_steps = rounded(std::min(steps / 10, 1000.0), 1);
  training.checkpoint_steps = rounded(std::min(steps / 3.6, 1000.0), 50);
  training.valid_steps =
      training.checkpoint_steps * rounded(steps / 10 / training.checkpoint_steps, 1);
}

int batch_tokens_for(double tokens) { return rounded(std::min(std::sqrt(tokens), 25'000.0), 512); }

// The largest that can be trained, or else the smallest.
void choose_size(Config& config, const CorpusSize& corpus, std::optional<double> flops) {
  const Config base = config;
  config = with_size(base, kSizes.front());
  for (const Size& size : kSizes) {
    const Config larger = with_size(base, size);
    if (can_be_trained(larger, corpus, flops)) config = larger;
  }
}

void choose_positions(Config& config, const CorpusSize& /*corpus*/,
                      std::optional<double> /*flops*/) {
  if (config.model.key_width() % 2 == 0) config.model.positions = Positions::rotary;
}

void choose_batch(Config& config, const CorpusSize& corpus, std::optional<double> flops) {
  config.training.batch_tokens = batch_tokens_for(planned_tokens(config, corpus, flops));
}

// With a time, this is only a limit: the calibration settles the steps.
void choose_steps(Config& config, const CorpusSize& corpus, std::optional<double> flops) {
  const double tokens =
      flops ? kMaxEpochs * corpus_tokens(corpus) : planned_tokens(config, corpus, flops);
  config.training.max_steps = rounded(tokens / config.training.batch_tokens, 10);
}

void choose_dropout_and_schedule(Config& config, const CorpusSize& corpus,
                                 std::optional<double> flops) {
  TrainingOptions& training = config.training;
  double steps = training.max_steps;
  if (flops) steps = std::min(steps, planned_tokens(config, corpus, flops) / training.batch_tokens);
  const double epochs = steps * training.batch_tokens / corpus_tokens(corpus);
  config.model.dropout = dropout_for(epochs);
  config.model.word_dropout = epochs < 16 ? 0 : 0.1;
  const bool uses_muon = training.optimizer == OptimizerKind::muon;
  const double rate = uses_muon ? muon_rate_for(steps) : 0.003;
  // The embeddings start with something to lose.
  if (uses_muon) training.embedding_rate = 0.4;
  training.learning_rate = std::round(1e4 * rate * std::sqrt(128.0 / config.model.d_model)) / 1e4;
  set_intervals(training, steps);
}

// At a new model's rate, the layers would forget more of the parent. The embeddings keep theirs.
void choose_transfer_schedule(Config& config, const CorpusSize& corpus,
                              std::optional<double> flops) {
  choose_dropout_and_schedule(config, corpus, flops);
  if (config.training.optimizer != OptimizerKind::muon) return;
  config.training.learning_rate /= 2;
  config.training.embedding_rate *= 2;
}

using Choice = void (*)(Config&, const CorpusSize&, std::optional<double>);

// Each choice rests on those before it, as the user may have overridden them.
Config choose_in_turn(std::initializer_list<Choice> choices, Config config,
                      const Settings& settings, const CorpusSize& corpus,
                      std::optional<double> flops) {
  const Config given = config;
  for (const Choice choose : choices) {
    choose(config, corpus, flops);
    config = resolve(settings, config);
    config.data = given.data;
    config.tokenizer = given.tokenizer;
  }
  return config;
}

}  // namespace

Config automatic_base() {
  Config config;
  config.data.hold_out = 500;
  config.tokenizer.split_digits = true;
  config.model.d_model = kSizes.front().d_model;
  config.model.d_ff = kSizes.front().d_ff;
  config.model.heads = kSizes.front().heads;
  config.model.norm = NormPlacement::pre;
  // After a lexical start, most of the encoder's ReLUs would die.
  config.model.activation = Nonlinearity::swish;
  config.training.optimizer = OptimizerKind::muon;
  config.training.schedule = Schedule::linear;
  config.training.weight_decay = 0.2;
  config.training.select_by = SelectBy::automatic;
  config.training.max_steps = 1'000'000'000;
  config.decoding.length_penalty = 1.25;
  return config;
}

int choose_vocab_size(Config config, const CorpusSize& corpus, Workers workers) {
  constexpr double kFlopsOfACore = 80e9;
  constexpr double kFlopsOfAGpu = 2e13;
  std::optional<double> flops;
  if (!config.training.time.empty()) {
    flops = parse_duration(config.training.time) * workers.ranks *
            (workers.on_cpu ? workers.threads * kFlopsOfACore : kFlopsOfAGpu);
  }
  // The size of the model and that of its vocabulary each limit the other.
  for (int round = 0; round < 3; ++round) {
    if (config.training.init.empty()) choose_size(config, corpus, flops);
    config.tokenizer.vocab_size = vocabulary_for(corpus, planned_tokens(config, corpus, flops));
    config.training.softmax_share = choose_softmax_share(config, workers);
  }
  return config.tokenizer.vocab_size;
}

double choose_softmax_share(const Config& config, Workers workers) {
  constexpr double kOtherSubwords = 600;
  if (!workers.on_cpu) return 1;
  return std::clamp(std::round(100 * kOtherSubwords / config.tokenizer.vocab_size), 5.0, 100.0) /
         100;
}

Config choose_recipe(Config config, const Settings& settings, const CorpusSize& corpus,
                     std::optional<double> flops) {
  config.training.initialization = Initialization::lexical;
  return choose_in_turn(
      {choose_size, choose_positions, choose_batch, choose_steps, choose_dropout_and_schedule},
      std::move(config), settings, corpus, flops);
}

Config choose_transfer(Config config, const Settings& settings, const CorpusSize& corpus,
                       std::optional<double> flops) {
  return choose_in_turn({choose_batch, choose_steps, choose_transfer_schedule}, std::move(config),
                        settings, corpus, flops);
}

Config choose_fine_tuning(Config config, const Settings& settings, const CorpusSize& corpus,
                          std::optional<double> flops, bool keeps_languages) {
  constexpr double kEpochs = 5;
  TrainingOptions& training = config.training;
  const auto keep_settings = [&] { training = resolve(settings, config).training; };
  const double most_tokens = kEpochs * corpus_tokens(corpus);
  const double tokens = std::min(most_tokens, planned_tokens(config, corpus, flops));
  training.batch_tokens = batch_tokens_for(2 * tokens);
  keep_settings();
  training.max_steps = rounded((flops ? most_tokens : tokens) / training.batch_tokens, 10);
  keep_settings();
  training.optimizer = OptimizerKind::adam;
  training.weight_decay = 0;
  // Pretrained weights differ in size by hundreds of times, so no one rate suits them all.
  training.relative_rate = !is_set(settings, "training.learning_rate");
  keep_settings();
  training.learning_rate =
      training.relative_rate ? 0.004 : std::round(1e5 * 0.05 / config.model.d_model) / 1e5;
  if (keeps_languages) {
    training.freeze = Frozen::embeddings;
    training.keep_start = 0.3;
    // In so few epochs these only slow the learning, and keep_start regularises in their place.
    training.label_smoothing = 0;
    if (!is_set(settings, "model.dropout")) config.model.dropout = 0;
    if (!is_set(settings, "model.word_dropout")) config.model.word_dropout = 0;
  }
  set_intervals(training, std::min<double>(tokens / training.batch_tokens, training.max_steps));
  // The rate falls to zero, so the last weights are the best, and a short run has no time for more.
  if (flops) training.valid_steps = training.max_steps;
  keep_settings();
  return config;
}

double flops_for(const Config& config, double tokens) {
  return 6 * active_parameters(config) * tokens / kUsefulShare;
}

std::string describe_recipe(Config config) {
  static const std::set<std::string_view> chosen{
      "vocab_size",    "encoder_layers", "decoder_layers", "d_model",
      "d_ff",          "heads",          "dropout",        "norm",
      "positions",     "word_dropout",   "batch_tokens",   "optimizer",
      "learning_rate", "schedule",       "warmup_steps",   "embedding_rate"};
  std::set<std::string_view> keys = chosen;
  if (config.training.init.empty()) {
    keys.insert({"activation", "initialization"});
  } else {
    keys.insert({"relative_rate", "freeze", "keep_start", "label_smoothing"});
  }
  if (config.training.softmax_share < 1) keys.insert("softmax_share");
  if (config.training.copy_augmentation > 0) keys.insert("copy_augmentation");
  std::string text;
  for (const Field& field : fields_of(config)) {
    if (!keys.contains(field.key.substr(field.key.find('.') + 1))) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", field.key, field.get());
  }
  return text;
}

}  // namespace tolk
