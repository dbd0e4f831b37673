#include "train/trainer.h"

#include <ATen/Parallel.h>

#include <cmath>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/plural.h"
#include "base/progress.h"
#include "store/shortlist_file.h"
#include "store/stored_model.h"
#include "train/mbr_trial.h"
#include "train/schedule.h"
#include "train/verdict.h"

namespace tolk {
namespace {

constexpr int kMaxSkippedInARow = 5;
constexpr size_t kMostPendingSteps = 50;
constexpr const char* kStart = "the starting model";

[[noreturn]] void fail_diverged(int step) {
  fail(
      "step {}: the loss or its gradient is not finite (NaN). What was saved before is kept; "
      "start again in another --out, with a lower training.learning_rate or more "
      "training.warmup_steps",
      step);
}

// Weights that a run might end with.
struct Candidate {
  std::string name;
  NamedTensors weights;
  std::optional<Validation> score;
};

}  // namespace

Trainer::Trainer(Config config, const TrainingData& data, const RunFolder& folder, Updater& updater,
                 Coordinator& coordinator, RunState state, std::optional<Shortlist> shortlist,
                 const MetricsListener& listener)
    : config_(std::move(config)),
      data_(data),
      folder_(folder),
      updater_(updater),
      coordinator_(coordinator),
      state_(std::move(state)),
      validator_(data.valid, data.tokenizers, config_),
      general_validator_(data.general, data.tokenizers, config_),
      checkpoints_(folder.checkpoints()),
      metrics_(folder, state_,
               [this, listener](const std::string& line) {
                 if (listener) listener(line, config_.training.max_steps);
               }),
      shortlist_(std::move(shortlist)) {
  state_.finished = false;
}

bool Trainer::run(TimeBudget budget) {
  const InterruptGuard guard;
  budget_ = budget;
  TrainingOptions& options = config_.training;
  BatchStream batches(data_, config_, at::get_num_threads(),
                      /*looks_ahead=*/updater_.model().device().is_cuda());
  bool running = score_start();
  Progress progress(state_.step);
  const RunState start = state_;
  budget_.start(start.step);

  running = running && do_what_is_due();
  while (running && !state_.is_over(options)) {
    start_step(batches);
    if (const int steps = budget_.replan(state_.step, options.max_steps);
        steps != options.max_steps) {
      options.max_steps = steps;
      folder_.store_config(config_);
    }
    if (!needs_results()) continue;
    take_results();
    if (state_.step % options.log_steps == 0 || state_.step == options.max_steps) log_training();
    const double speed = static_cast<double>(state_.target_tokens - start.target_tokens) /
                         (state_.train_seconds - start.train_seconds);
    progress.update(state_.step, options.max_steps,
                    fmt::format("loss {:.2f}  {:.0f} tokens/s", latest_.loss, speed),
                    budget_.seconds_left());
    running = do_what_is_due();
  }
  state_.finished = running && finish();
  save();
  if (!running && state_.has_scored_start() && state_.best_step == 0)
    log::info("{} holds {} until a step scores better on validation", folder_.model(), kStart);
  return state_.finished;
}

// The starting model is the one to beat.
bool Trainer::score_start() {
  if (config_.training.init.empty() || state_.step > 0 || state_.has_scored_start()) return true;
  const Stopwatch scoring;
  const NamedTensors weights = updater_.kept_weights();
  const auto general = general_validator_.run(weights, InterruptGuard::interrupted);
  state_.general_start = general.value_or(Validation());
  const std::optional<Validation> validation = validate(weights, "start");
  if (!validation) return !InterruptGuard::interrupted();
  const Stopwatch saving;
  checkpoints_.save_best(0, weights);
  publish(weights);
  state_.best = state_.start = *validation;
  // The end scores as much, perhaps with longer translations, and writes up to three times the
  // bytes.
  budget_.set_closing_seconds((1.25 * scoring.seconds()) + (2 * saving.seconds()));
  return true;
}

void Trainer::start_step(BatchStream& batches) {
  const Stopwatch clock;
  const int step = ++state_.step;
  const double rate = learning_rate(config_, step);
  coordinator_.broadcast_step({step, state_.position, rate}, updater_);
  pending_.push_back(updater_.start_update(batches.next(state_.position, step), step, rate));
  state_.train_seconds += clock.seconds();
}

// While nothing does, the host makes the next batch and queues its step as a GPU works.
bool Trainer::needs_results() const {
  const TrainingOptions& options = config_.training;
  const std::array periods{options.log_steps, options.steps_between_validations(),
                           options.checkpoint_steps};
  return updater_.model().device().is_cpu() || pending_.size() == kMostPendingSteps ||
         state_.is_over(options) || InterruptGuard::interrupted() ||
         std::ranges::any_of(periods, [&](int period) { return state_.step % period == 0; });
}

void Trainer::take_results() {
  const Stopwatch clock;
  const std::vector<BatchResult> results = wait_for(std::exchange(pending_, {}));
  state_.train_seconds += clock.seconds();
  for (int step = state_.step - static_cast<int>(results.size());
       const BatchResult& result : results) {
    count_result(result, ++step);
  }
  latest_ = results.back();
}

void Trainer::count_result(const BatchResult& result, int step) {
  state_.source_tokens += result.source_tokens;
  state_.target_tokens += result.target_tokens;
  if (result.is_finite()) {
    state_.skipped_in_a_row = 0;
    state_.unlogged_loss += result.loss * static_cast<double>(result.target_tokens);
    state_.unlogged_tokens += result.target_tokens;
  } else if (++state_.skipped_in_a_row <
             (step < config_.training.max_steps ? kMaxSkippedInARow : 2)) {
    log::warn("step {}: the loss or its gradient is not finite; skipping this update", step);
  } else {
    fail_diverged(step);
  }
}

void Trainer::log_training() {
  if (state_.unlogged_tokens == 0) return;
  const double loss = std::exchange(state_.unlogged_loss, 0) /
                      static_cast<double>(std::exchange(state_.unlogged_tokens, 0));
  metrics_.add_training(state_, loss, learning_rate(config_, state_.step), latest_.gradient_norm);
}

bool Trainer::do_what_is_due() {
  const TrainingOptions& options = config_.training;
  // Weights that have just given NaN must not replace good ones.
  if (state_.step == 0 || state_.skipped_in_a_row > 0) return !InterruptGuard::interrupted();

  if (state_.step % options.steps_between_validations() == 0 &&
      state_.validated_step != state_.step) {
    const NamedTensors weights = weights_to_keep();
    if (const auto validation = validate(weights, "last")) {
      state_.validated_step = state_.step;
      ++state_.validations_since_best;
      if (!state_.has_best() || validation->beats(state_.best, options.select_by)) {
        checkpoints_.save_best(state_.step, weights);
        publish(weights);
        state_.best_step = state_.step;
        state_.best = *validation;
        state_.validations_since_best = 0;
      }
    }
  }
  if (InterruptGuard::interrupted()) return false;
  if (state_.step % options.checkpoint_steps == 0 && state_.step < options.max_steps) save();
  return true;
}

// Keeps the best of: the best validated step, the last step, and the average of the last
// checkpoints. None of this enters the state, so a run that is extended goes on as if unbroken.
bool Trainer::finish() {
  if (state_.is_out_of_patience(config_.training)) {
    log::info("Stopping early: no better score in {}",
              counted(config_.training.patience, "validation"));
  }
  if (!weights_work()) fail_diverged(state_.step);
  const Candidate last{fmt::format("step {}", state_.step), weights_to_keep(), std::nullopt};
  Candidate kept = last;
  if (state_.has_best()) {
    kept = {
        state_.best_step > 0 ? fmt::format("step {}", state_.best_step) : kStart, {}, state_.best};
  }
  const auto consider = [&](Candidate later, std::string_view which) {
    later.score = validate(later.weights, which, /*is_closing=*/true);
    if (later.score && kept.score) {
      if (later.score->beats(*kept.score, config_.training.select_by)) kept = later;
    } else if (!kept.score || should_stop_validating()) {
      kept = later;  // with no validation set, or no time for it, the later one is the better bet
    }
  };
  if (state_.validated_step != state_.step) consider(last, "last");
  if (!budget_.is_spent()) {
    if (const auto mean = checkpoints_.average(state_.step, updater_, config_.training)) {
      consider(
          {"the average of the last checkpoints", updater_.mixed_with_start(*mean), std::nullopt},
          "average");
    }
  }
  if (InterruptGuard::interrupted()) return false;
  if (kept.weights.empty()) kept.weights = checkpoints_.load_best(state_.best_step, last.weights);
  const DecodingOptions validated = config_.decoding;
  if (kept.score && !choose_search(kept.weights, *kept.score)) return false;
  publish(kept.weights);
  log::info("Finished at step {}. {} holds {}{}{}", state_.step, folder_.model(), kept.name,
            kept.score ? fmt::format(", with validation BLEU {:.2f}", kept.score->bleu) : "",
            validated.mbr_samples == config_.decoding.mbr_samples ? "" : " by beam search");
  if (config_.training.init.empty()) return true;
  if (kept.name != kStart) return give_verdict(kept.weights, kept.score);
  log::info("Fine-tuning did not help: no step scored better than the starting model");
  return true;
}

bool Trainer::choose_search(const NamedTensors& weights, const Validation& score) {
  if (!is_mbr_worth_trying(config_, data_, score)) return true;
  if (budget_.allows_mbr_trial()) {
    config_.decoding = try_mbr(weights, config_, data_, [&] { return should_stop_validating(); });
  } else {
    log::info(
        "There is no time left to try whether this model translates better with --mbr-samples {}",
        kTrialSamples);
  }
  return !InterruptGuard::interrupted();
}

bool Trainer::give_verdict(const NamedTensors& weights,
                           const std::optional<Validation>& score) const {
  if (score && state_.has_scored_start()) {
    log::info("Validation: {}", describe_bleu_change(state_.start, *score));
  } else if (!validator_.has_data()) {
    log::info("Without data.valid or data.hold_out, nothing shows whether the model has improved");
  }
  if (const auto general = general_validator_.run(weights, InterruptGuard::interrupted);
      general && !state_.general_start.bleu_counts.empty()) {
    log::info("General text: {}", describe_bleu_change(state_.general_start, *general));
  }
  return !InterruptGuard::interrupted();
}

// Fine-tuning would rather overrun its time than keep weights that may be worse than its start.
bool Trainer::should_stop_validating() const {
  return InterruptGuard::interrupted() || (budget_.is_spent() && config_.training.init.empty());
}

std::optional<Validation> Trainer::validate(const NamedTensors& weights, std::string_view which,
                                            bool is_closing) {
  const auto validation = validator_.run(weights, [&] { return should_stop_validating(); });
  if (validation) {
    metrics_.add_validation(state_.step, which, is_closing, *validation);
    log::info("Step {}{}: validation loss {:.3f}, BLEU {:.2f}, chrF {:.2f}, length ratio {:.3f}",
              state_.step, which == "average" ? ", averaged" : "", validation->loss,
              validation->bleu, validation->chrf, validation->length_ratio);
    for (const auto& [pair, scores] : validation->by_pair)
      log::info("  {}: loss {:.3f}, BLEU {:.2f}, chrF {:.2f}", pair, scores.loss, scores.bleu,
                scores.chrf);
  }
  return validation;
}

void Trainer::publish(const NamedTensors& weights) const {
  const ModelFolder model{folder_.model(), model_config_of(config_), data_.tokenizers};
  if (shortlist_) write_shortlist(*shortlist_, model);
  save_model(model, weights);
}

// An update can ruin the weights and still report a finite loss; only the next pass would show it.
bool Trainer::weights_work() const { return updater_.works_on(data_.train[0]); }

void Trainer::save() {
  if (!weights_work()) return;
  // Until a validation has chosen, the latest weights that are known to work are the model.
  if (!state_.has_best() && state_.skipped_in_a_row == 0 && !state_.finished)
    publish(weights_to_keep());
  state_.metrics_bytes = metrics_.sync();
  coordinator_.gather_state(updater_);
  checkpoints_.save(state_, updater_, config_.training);
  folder_.note_checkpoint();
}

}  // namespace tolk
