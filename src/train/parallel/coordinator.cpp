#include "train/parallel/coordinator.h"

#include <ATen/Parallel.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "config/config.h"
#include "store/tokenizer_files.h"
#include "train/plan/synthetic.h"

namespace tolk {
namespace {

// These go from rank 0 to the others, and return what rank 0 gave.
std::map<std::string, std::string> broadcast(Ranks& ranks,
                                             const std::map<std::string, std::string>& texts) {
  std::vector<std::string> flat;
  for (const auto& [name, text] : texts) flat.insert(flat.end(), {name, text});
  ranks.broadcast(flat);
  std::map<std::string, std::string> shared;
  for (size_t i = 0; i < flat.size(); i += 2) shared[flat[i]] = flat[i + 1];
  return shared;
}

StepMessage broadcast(Ranks& ranks, StepMessage message) {
  std::vector<std::string> bytes{
      std::string(reinterpret_cast<const char*>(&message), sizeof(message))};
  ranks.broadcast(bytes);
  std::string_view received = bytes.front();
  return take_value<StepMessage>(received);
}

}  // namespace

Coordinator::Coordinator(Ranks& ranks, Config config, const TrainingData& data) : ranks_(ranks) {
  std::map<std::string, std::string> settings;
  for (const Field& field : fields_of(config)) settings[field.key] = field.get();
  broadcast(ranks, settings);
  broadcast(ranks, by_name(data.tokenizers.files()));
  broadcast(ranks, {{"fingerprint", data.fingerprint}});
}

void Coordinator::broadcast_step(const StepMessage& message, const Updater& updater) {
  if (ranks_.count() == 1) return;
  broadcast(ranks_, message);
  if (!std::exchange(has_broadcast_state_, true)) ranks_.broadcast(updater.state());
}

void Coordinator::gather_state(Updater& updater) {
  if (!has_broadcast_state_) return;
  broadcast(ranks_, {.step = StepMessage::kGatherState});
  updater.gather_optimizer_state();
}

void Coordinator::stop_workers() { broadcast(ranks_, StepMessage()); }

void cancel_workers(Ranks& ranks) { broadcast(ranks, std::map<std::string, std::string>()); }

void run_worker(Ranks& ranks, const Request& request, at::Device device) {
  const auto receive = [&] { return broadcast(ranks, std::map<std::string, std::string>()); };
  Settings settings;
  for (const auto& [key, value] : receive()) settings.push_back(from_command_line(key, value));
  if (settings.empty()) return;
  Config config = resolve(settings);
  const Tokenizers tokenizers(from_names(receive(), "rank 0"));
  const std::string fingerprint = receive().at("fingerprint");

  const int threads = at::get_num_threads();
  config.data =
      with_synthetic_sides(locate_run_data(config.data, request), {device.str(), threads});
  const TrainingData data = TrainingText(config.data, config.training.seed)
                                .encode(tokenizers, config.model.max_positions, threads);
  if (data.fingerprint != fingerprint) {
    refuse("rank {} reads other data than rank 0: {}. Give every host the same files", ranks.rank(),
           describe_change(fingerprint, data.fingerprint));
  }

  const InterruptGuard guard;
  Updater updater({config.model, tokenizers.vocabularies(config.model.prompt), random_weights(),
                   training_backend(config.training, device)},
                  config.training, &ranks, {data, config.training});
  BatchStream batches(data, config, threads, /*looks_ahead=*/device.is_cuda());
  bool has_state = false;
  for (StepMessage message;
       (message = broadcast(ranks, StepMessage())).step != StepMessage::kStop;) {
    if (message.step == StepMessage::kGatherState) {
      updater.gather_optimizer_state();
      continue;
    }
    if (!std::exchange(has_state, true)) ranks.broadcast(updater.state());
    updater.start_update(batches.next(message.position, message.step), message.step, message.rate);
  }
}

}  // namespace tolk
