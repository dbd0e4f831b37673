#include "train/train.h"

#include <ATen/Parallel.h>

#include "base/error.h"
#include "base/heap.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/plural.h"
#include "corpus/directions.h"
#include "store/stored_model.h"
#include "store/tokenizer_files.h"
#include "text/language_tags.h"
#include "train/plan/calibration.h"
#include "train/plan/model_size.h"
#include "train/plan/synthetic.h"
#include "train/start/lexical_start.h"
#include "train/start/transfer.h"
#include "train/trainer.h"

namespace tolk {
namespace {

struct Run {
  Config config;
  TrainingData data;
  TimeBudget budget;
  RunState state;
  std::optional<Shortlist> shortlist;
};

// A model that is fine-tuned knows more than its corpus shows, so it gets none.
std::optional<Shortlist> shortlist_for(const Config& config, const TrainingData& data) {
  if (!config.training.init.empty()) return std::nullopt;
  return learn_shortlist(data.train, data.tokenizers.vocabularies(), data.tokenizers.is_joint());
}

Resources resources_of(Hardware hardware) {
  Resources resources{.workers = hardware.workers()};
  const bool on_cpu = hardware.device.is_cpu();
  resources.memory = on_cpu ? usable_memory() / hardware.local_ranks : free_memory(hardware.device);
  resources.automatic_precision = has_bf16(hardware.device) ? Precision::bf16 : Precision::fp32;
  resources.flops = [=](const TrainingOptions& options) {
    return affordable_flops(options, hardware);
  };
  resources.tokens = [=](const Config& config, const TrainingData& data) {
    return affordable_tokens(config, data, hardware);
  };
  resources.runtime = {hardware.device.str(), resources.workers.threads};
  return resources;
}

void report(const TrainingData& data) {
  log::info("{} with {} target tokens. Dropped: {}", counted(data.train.size(), "training pair"),
            data.train.target_tokens(), data.drops.describe());
  if (100 * data.warnings.total() > std::ssize(data.train)) {
    for (const auto& [name, reason] : data.warnings.reasons) {
      log::info("{}", describe_kept(name, reason.count));
    }
  }
  if (const int64_t overlap = count_overlap(data); overlap > 0) {
    log::warn("{} of the {} validation sentences are also in the training data", overlap,
              data.valid.size());
  }
}

Run start_run(const Request& request, RunFolder& folder, Hardware hardware) {
  auto [config, data] = plan_run(request, resources_of(hardware));
  report(data);
  std::optional<Shortlist> shortlist = shortlist_for(config, data);
  const TimeBudget budget = fit_to_time(config, data, hardware, {});
  folder.create(request.fields(), config, data);
  return {std::move(config), std::move(data), budget, {}, std::move(shortlist)};
}

// A run that has `auto` stored began when that meant fp32 on any CPU, and keeps it.
void settle_precision(TrainingOptions& options, const TrainingOptions& stored, Hardware hardware) {
  const bool is_bf16_faster = has_bf16(hardware.device);
  if (options.precision == Precision::automatic && stored.precision != Precision::automatic) {
    options.precision = is_bf16_faster ? Precision::bf16 : Precision::fp32;
  }
  const bool is_bf16 = training_backend(options, hardware.device).precision == at::kBFloat16;
  if (is_bf16 == is_bf16_faster) return;
  log::info("This run is in {}, and training.precision={} may be faster on this machine",
            is_bf16 ? "bf16" : "fp32", is_bf16 ? "fp32" : "bf16");
}

void leave_without_checkpoints(const RunFolder& folder, const TrainingOptions& options) {
  const std::string advice = fmt::format(
      "Its checkpoints are gone; to train its model on, choose another --out and add --init {}",
      folder.path());
  if (folder.last_logged_step() < options.max_steps)
    refuse("{} cannot be resumed. {}", folder.path(), advice);
  log::info("{} has already finished. {}", folder.path(), advice);
}

// Nothing if the run has finished and the request asks for no more.
std::optional<Run> resume_run(const Request& request, const RunFolder& folder, Hardware hardware) {
  const Config& requested = request.config();
  const Config stored = folder.stored_config();
  Config config = resumed_config(folder, request);
  if (folder.has_lost_checkpoints()) {
    leave_without_checkpoints(folder, config.training);
    return std::nullopt;
  }
  const Resources resources = resources_of(hardware);
  config.data = with_synthetic_sides(
      locate_run_data(requested.data.dataset.empty() ? config.data : stored.data, request),
      resources.runtime);
  TrainingText text(config.data, config.training.seed);
  folder.check_corpus(text.fingerprint());

  TrainingOptions& options = config.training;
  const RunState state = Checkpoints(folder.checkpoints()).latest().value_or(RunState());
  const bool has_new_time = !options.time.empty() && options.time != stored.training.time;
  if (has_new_time) options.max_steps = requested.training.max_steps;
  if (state.finished && state.is_over(options)) {
    log::info("{} has already finished. To train on, raise training.{}", folder.path(),
              state.is_out_of_patience(options) ? "patience" : "max_steps");
    return std::nullopt;
  }

  settle_precision(options, stored.training, hardware);
  fit_to_memory(config, resources.workers, resources.memory,
                requested.training.micro_batch_tokens == 0);
  TrainingData data = text.encode(Tokenizers(read_tokenizer_files(folder.path())),
                                  config.model.max_positions, resources.workers.threads);
  report(data);
  if (state.finished && requested.training.valid_sentences == 0 && options.valid_sentences > 0 &&
      options.valid_sentences < kLeastSentencesToChoose) {
    log::warn(
        "this run validates on the {} sentences that its first --time allowed, which are few to "
        "choose a model by; a new run with --init {} would take more",
        options.valid_sentences, folder.path());
  }
  std::optional<Shortlist> shortlist = shortlist_for(config, data);
  const TimeBudget budget =
      has_new_time ? fit_to_time(config, data, hardware, {state.step, state.train_seconds})
                   : TimeBudget(options, 0);
  if (state.finished) folder.keep_finished_model(state.step);
  folder.store_config(config);
  folder.store_request(request.fields());
  log::info("Resuming {} after step {}", folder.path(), state.step);
  return Run{std::move(config), std::move(data), budget, state, std::move(shortlist)};
}

Transformer starting_model(const Run& run, at::Device device) {
  const Config& config = run.config;
  if (config.training.init.empty() || run.state.step > 0) {
    at::manual_seed(config.training.seed);
    const bool is_lexical =
        config.training.initialization == Initialization::lexical && run.state.step == 0;
    return {config.model, run.data.tokenizers.vocabularies(config.model.prompt),
            is_lexical ? weights_from(lexical_start(config.model, run.data)) : random_weights(),
            training_backend(config.training, device)};
  }
  ModelFolder start = open_model_folder(config.training.init);
  const Tokenizers& tokenizers = run.data.tokenizers;
  const std::string checksum = tokenizers.files().sha256();
  if (config.training.init_vocabulary != InitVocabulary::replace &&
      add_language_tags(start.tokenizers, tags_needed(config.data)).files().sha256() != checksum) {
    refuse("{}: not the model that this run began from; restore it", start.path);
  }
  start.config.model = config.model;  // for its dropout
  const ops::BackendOptions backend = training_backend(config.training, device);
  if (start.config.tokenizer_sha256 == checksum) return load_model(start, backend);
  const NamedTensors weights = transfer_weights(start, run.data);
  return {config.model, tokenizers.vocabularies(config.model.prompt), weights_from(weights),
          backend};
}

void refuse_pipes(const DataOptions& named) {
  for (const Path& file : named.all_files()) {
    if (file == "-" || fs::is_fifo(file)) {
      refuse("{}: several ranks cannot read one pipe; give a file", file);
    }
  }
}

bool run_coordinator(const Request& given, const Path& out, Ranks& ranks, at::Device device,
                     const MetricsListener& listener) {
  const Request request = given.with_fitting_preset(RunFiles(out).config_if_begun());
  const DataOptions& named = request.config().data;
  if (ranks.count() > 1) refuse_pipes(named);
  RunFolder folder(out);
  const Hardware hardware{device, ranks.count(), ranks.local_count()};
  const std::optional<Run> run = folder.has_run() ? resume_run(request, folder, hardware)
                                                  : start_run(request, folder, hardware);
  if (!run) {
    cancel_workers(ranks);
    return true;
  }
  const auto& [config, data, budget, state, shortlist] = *run;
  release_freed_memory();
  const log::FileCopy log_file(folder.log_file());
  Coordinator coordinator(ranks, config, data);

  Updater updater(starting_model(*run, device), config.training, &ranks, {data, config.training});
  if (state.step > 0) Checkpoints(folder.checkpoints()).restore(state.step, updater);
  log::info(
      "Training {:.2f} million parameters for {} in {} on {}, with {}{}{}",
      count_parameters(Transformer::list_parameters(config.model, data.tokenizers.vocabularies())) /
          1e6,
      counted(config.training.max_steps, "step"),
      updater.model().backend().options().precision == at::kBFloat16 ? "bf16" : "fp32",
      device.str(), ranks.count() > 1 ? fmt::format("{} ranks of ", ranks.count()) : "",
      counted(at::get_num_threads(), "thread"), ranks.uses_nccl() ? " and NCCL" : "");
  const bool finished =
      Trainer(config, data, folder, updater, coordinator, state, shortlist, listener).run(budget);
  coordinator.stop_workers();
  return finished;
}

}  // namespace

bool train(const Request& request, const Path& out, RuntimeOptions runtime,
           const MetricsListener& listener) {
  Ranks ranks;
  if (runtime.threads == 0) runtime.threads = std::max(1, usable_cores() / ranks.sharing_cores());
  if (runtime.device == "cuda" && ranks.count() > 1 && at::getNumGPUs() > 0) {
    runtime.device = fmt::format("cuda:{}", ranks.local_rank() % at::getNumGPUs());
  }
  const at::Device device = start_runtime(runtime);
  try {
    ranks.use_device(device);
    if (ranks.rank() == 0) return run_coordinator(request, out, ranks, device, listener);
    log::silence();
    run_worker(ranks, request.with_fitting_preset(), device);
  } catch (const OtherRankFailed&) {
    log::info("Stopping, as another rank has failed");
  }
  return true;
}

}  // namespace tolk
