#include "train/train.h"

#include <ATen/Parallel.h>

#include "base/error.h"
#include "base/log.h"
#include "base/machine.h"
#include "config/config.h"
#include "corpus/datasets.h"
#include "train/automatic.h"
#include "train/model_size.h"
#include "train/trainer.h"

namespace tolk {
namespace {

struct Run {
  Config config;
  TrainingData data;
  TimeBudget budget;
  RunState state;
};

void check_memory(const Config& config, at::Device device) {
  constexpr double kGigabyte = 1e9;
  const double needed = training_bytes(config, pass_tokens(config.training, device));
  if (device.is_cpu() && needed > usable_memory()) {
    refuse(
        "training this model ({:.0f} million parameters) needs about {:.1f} GB of memory, and "
        "there are {:.1f} GB; make it smaller",
        count_parameters(config) / 1e6, needed / kGigabyte, usable_memory() / kGigabyte);
  }
}

// A configuration file stands for all keys, since its defaults are part of it.
std::vector<Field> asked_for(const TrainRequest& request, Config& requested) {
  std::vector<Field> fields = fields_of(requested);
  std::erase_if(fields, [&](const Field& field) {
    return request.automatic && std::ranges::count(request.settings, field.key, &Setting::key) == 0;
  });
  return fields;
}

Run start_run(const TrainRequest& request, Config requested, RunFolder& folder, at::Device device) {
  check_memory(requested, device);
  Config config = requested;
  config.data = locate_data(config.data);
  TrainingText text = read_text(config);
  if (request.automatic) {
    config = choose_recipe(config, request.settings, measure_corpus(text.train),
                           affordable_flops(config.training, device));
    log::info("Chose {}", describe_recipe(config));
    check_memory(config, device);
  }
  Tokenizer tokenizer = learn_tokenizer(text, config);
  TrainingData data = encode_text(std::move(text), std::move(tokenizer), config);

  config.tokenizer.vocab_size = data.tokenizer.size();
  const TimeBudget budget = fit_to_time(config, data, device, {});
  folder.create(asked_for(request, requested), config, data);
  return {std::move(config), std::move(data), budget, {}};
}

// Nothing if the run has finished and the request asks for no more.
std::optional<Run> resume_run(const TrainRequest& request, Config requested,
                              const RunFolder& folder, at::Device device) {
  const std::vector<Field> asked = asked_for(request, requested);
  Config config = folder.resumed_config(asked);
  // A data set is fetched again, as this may be another machine.
  if (!requested.data.dataset.empty()) config.data = requested.data;
  config.data = locate_data(config.data);
  TrainingText text = read_text(config);
  folder.check_corpus(text.fingerprint);

  TrainingOptions& options = config.training;
  const RunState state = Checkpoints(folder.checkpoints()).latest().value_or(RunState());
  const bool has_new_time =
      !options.time.empty() && options.time != folder.stored_config().training.time;
  if (has_new_time) options.max_steps = requested.training.max_steps;
  if (state.finished && state.is_over(options)) return std::nullopt;

  check_memory(config, device);
  TrainingData data = encode_text(std::move(text), folder.tokenizer(), config);
  const TimeBudget budget =
      has_new_time ? fit_to_time(config, data, device, {state.step, state.train_seconds})
                   : TimeBudget(options, 0);
  if (state.finished) folder.keep_finished_model(state.step);
  folder.store_config(config);
  folder.store_request(asked);
  log::info("Resuming {} after step {}", folder.path(), state.step);
  return Run{std::move(config), std::move(data), budget, state};
}

}  // namespace

bool train(const TrainRequest& request) {
  const Config requested =
      resolve(request.settings, request.automatic ? automatic_base() : Config());
  const at::Device device = start_runtime(request.runtime);
  RunFolder folder(request.out);
  const std::optional<Run> run = folder.has_run() ? resume_run(request, requested, folder, device)
                                                  : start_run(request, requested, folder, device);
  if (!run) {
    log::info("{} has already finished. To train on, raise training.max_steps", folder.path());
    return true;
  }
  const auto& [config, data, budget, state] = *run;
  const log::FileCopy log_file(folder.log_file());

  at::manual_seed(config.training.seed);
  Learner learner({config.model, data.tokenizer.size(), random_weights(device)}, config.training);
  if (state.step > 0) Checkpoints(folder.checkpoints()).restore(state.step, learner);
  log::info("Training {:.2f} million parameters for {} steps on {}, with {} threads",
            count_parameters(config) / 1e6, config.training.max_steps, device.str(),
            at::get_num_threads());
  return Trainer(config, data, folder, learner, state).run(budget);
}

}  // namespace tolk
