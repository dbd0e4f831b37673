#include "train/plan/calibration.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <cmath>

#include "base/clock.h"
#include "base/log.h"
#include "base/plural.h"
#include "corpus/batches.h"
#include "train/mbr_trial.h"
#include "train/updater.h"
#include "train/validator.h"

namespace tolk {
namespace {

constexpr double kCalibrationShare = 0.015;
constexpr double kMaxCalibrationSeconds = 8;
constexpr double kValidationShare = 0.1;
constexpr double kMostMbrTrialShare = 0.03;
constexpr double kSlack = 1.03;         // steps may be this much slower than measured
constexpr double kExchangeSlack = 1.1;  // for the ranks' messages, which are not measured
constexpr double kNearlyAll = 0.9;
constexpr int kLeastValidationSentences = 16;
constexpr int kLeastTimedTokens = 4096;

Transformer throwaway_model(const Config& config, const TrainingData& data, at::Device device) {
  return {config.model, data.tokenizers.vocabularies(config.model.prompt), random_weights(),
          training_backend(config.training, device)};
}

// An untrained model never stops by itself, so it is held to about a trained one's length.
double time_validation_sentence(Config config, const TrainingData& data, at::Device device) {
  // A GPU takes no longer for a batch than for a sentence, and its first call loads kernels.
  const int sentences = device.is_cpu() ? kLeastValidationSentences : 512;
  config.training.valid_sentences = sentences;
  const double usual_ratio = config.data.trees ? 2.5 : 1;  // a tree has its brackets too
  config.decoding.max_length_ratio = std::min(config.decoding.max_length_ratio, usual_ratio);
  config.decoding.max_extra_tokens = std::min(config.decoding.max_extra_tokens, 5);
  const ParallelText& text = data.valid.empty() ? data.general : data.valid;
  const Validator validator(text, data.tokenizers, config);
  const Transformer model = throwaway_model(config, data, device);
  const auto validate = [&] { validator.run(model.weights(), [] { return false; }); };
  if (!device.is_cpu()) validate();
  const Stopwatch clock;
  validate();
  return clock.seconds() / static_cast<double>(std::clamp<size_t>(text.size(), 1, sentences));
}

// Seconds for one update, measured for about `seconds` on a model that is then thrown away.
double time_step(const Config& config, const TrainingData& data, Hardware hardware,
                 double seconds) {
  const at::Device device = hardware.device;
  // A batch of many passes could take minutes, so part of one stands for it.
  TrainingOptions options = config.training;
  const Passes passes = plan_passes(options, config.model.d_model, hardware.workers());
  const int enough = std::max(2 * passes.tokens_at_once(), kLeastTimedTokens);
  options.batch_tokens = std::clamp(options.batch_tokens / hardware.ranks, 1, enough);
  Updater updater(throwaway_model(config, data, device), options, nullptr, {data, options});
  const Epoch epoch(data.train, data.weights, options, Random(0));
  const double parts =
      static_cast<double>(epoch.size()) /
      static_cast<double>(Epoch(data.train, data.weights, config.training, Random(0)).size());
  int steps = 0;
  const auto step = [&] { updater.update(epoch.batch(data.train, steps % epoch.size()), 1, 1e-6); };
  step();  // the first one pays for memory and caches
  const Stopwatch clock;
  std::vector<double> times;
  do {
    const Stopwatch one;
    ++steps;
    step();
    times.push_back(one.seconds());
  } while (clock.seconds() < seconds);
  // A quick step counts, as the first few are still slowed by new shapes.
  std::ranges::sort(times);
  return parts / hardware.ranks * times[times.size() / 4] *
         (hardware.ranks > 1 ? kExchangeSlack : 1);
}

double calibration_seconds(double budget) {
  return std::min(kCalibrationShare * budget, kMaxCalibrationSeconds);
}

}  // namespace

Workers Hardware::workers() const { return {device.is_cpu(), at::get_num_threads(), ranks}; }

std::optional<double> affordable_flops(const TrainingOptions& options, Hardware hardware) {
  if (options.time.empty()) return std::nullopt;
  // A GPU shows its rate only on a large matrix, and in the run's precision.
  const bool on_cpu = hardware.device.is_cpu();
  const int64_t side = on_cpu ? 1024 : 4096;
  const at::ScalarType type =
      on_cpu ? at::kFloat : training_backend(options, hardware.device).precision;
  const Tensor matrix = at::ones({side, side}, at::device(hardware.device).dtype(type));
  double fastest = std::numeric_limits<double>::infinity();
  // Long enough to outlast a moment in which the machine is busy.
  const double seconds = std::min(1.0, parse_duration(options.time) / 100);
  for (const Stopwatch all; all.seconds() < seconds || std::isinf(fastest);) {
    const Stopwatch clock;
    matrix.mm(matrix)[0][0].item();  // waits for a GPU
    fastest = std::min(fastest, clock.seconds());
  }
  // A guess: a GPU's steps reach about a third of the share of its peak that a CPU's do.
  const double share = on_cpu ? 1 : 1.0 / 3;
  return share * 2.0 * hardware.ranks * std::pow(side, 3) / fastest *
         std::max(parse_duration(options.time) - process_seconds(), 1.0);
}

double affordable_tokens(const Config& config, const TrainingData& data, Hardware hardware) {
  const double budget = parse_duration(config.training.time);
  const double step_seconds = time_step(config, data, hardware, calibration_seconds(budget) / 3);
  const double steps =
      (1 - kValidationShare / 2) * std::max(budget - process_seconds(), 1.0) / step_seconds;
  return steps * config.training.batch_tokens;
}

int fit_validations(TrainingOptions& options, int sentences, double affordable, double steps,
                    double closing) {
  const int enough = std::min(sentences, kLeastSentencesToChoose);
  double on_the_way = std::floor(steps / options.steps_between_validations());
  if (const double most = std::max(std::floor(affordable / enough) - closing, 0.0);
      most < on_the_way) {
    on_the_way = most;
    options.valid_steps = most == 0 ? options.max_steps : 1 + to_steps(steps / (most + 1));
    log::info("Validating {}, to stay within the time",
              most == 0 ? "only at the end" : fmt::format("every {} steps", options.valid_steps));
  }
  const double validations = on_the_way + closing;
  const int each = std::max(to_steps(affordable / validations),
                            validations > 1 ? enough : kLeastValidationSentences);
  // The plan may yet grow past its first validation.
  if (each < enough) options.valid_steps = options.max_steps;
  if (each >= kNearlyAll * sentences) return sentences;
  log::info("Validating on {} of {} sentences, to stay within the time", each, sentences);
  return options.valid_sentences = each;
}

TimeBudget fit_to_time(Config& config, const TrainingData& data, Hardware hardware, WorkDone done) {
  TrainingOptions& options = config.training;
  if (options.time.empty()) return {};
  const double budget = parse_duration(options.time) - done.seconds;
  const double step_seconds =
      kSlack * time_step(config, data, hardware, calibration_seconds(budget));
  const double sentence_seconds = time_validation_sentence(config, data, hardware.device);
  const double left = budget - process_seconds() - kExitSeconds;

  // Fine-tuning also scores its start, and data.general at both ends. All count as closing.
  const double closing_validations = (options.average_checkpoints > 1 ? 2 : 1) +
                                     (!options.init.empty() && done.steps == 0 ? 1 : 0) +
                                     (data.general.empty() ? 0 : 2);
  const double most_steps = std::min<double>(options.max_steps, std::max(left, 0.0) / step_seconds);
  int sentences = static_cast<int>(std::max(data.valid.size(), data.general.size()));
  if (options.valid_sentences > 0) sentences = std::min(sentences, options.valid_sentences);
  const double share = kValidationShare * (data.general.empty() ? 1 : 2);
  const double spare = std::max(share * left, left - (most_steps * step_seconds));
  // Not in mid-run, where the new scores could not be compared with the best so far.
  if (done.steps == 0 && sentences > 0)
    sentences = fit_validations(options, sentences, spare / sentence_seconds, most_steps,
                                closing_validations);
  const int valid_steps = options.steps_between_validations();

  const double validation_seconds = sentences * sentence_seconds;
  const double saving_seconds = 2 * std::min(step_seconds, 10.0);
  const double trial_seconds =
      mbr_trial_cost(static_cast<int>(data.valid.size())) * sentence_seconds;
  const bool plans_trial = options.try_mbr && trial_seconds <= left * kMostMbrTrialShare;
  const double closing_seconds = (closing_validations * validation_seconds) + saving_seconds +
                                 (plans_trial ? trial_seconds : 0);
  const double on_the_way = most_steps < valid_steps ? 0 : validation_seconds / valid_steps;
  const int steps = to_steps((left - closing_seconds) / (step_seconds + on_the_way));
  const TimeBudget time_budget(options, closing_seconds, trial_seconds);
  const bool is_short_of_time = done.steps + steps < options.max_steps;
  options.max_steps = std::clamp(done.steps + steps, 1, options.max_steps);
  log::info("Planned {} of about {:.2f} s to fit in {}", counted(options.max_steps, "step"),
            step_seconds, options.time);
  if (options.warmup_steps >= options.max_steps) {
    log::warn("the run will end within its {} warm-up steps; {}lower training.warmup_steps",
              options.warmup_steps, is_short_of_time ? "raise --time, or " : "");
  }
  return time_budget;
}

}  // namespace tolk
