#include "train/parallel/coordinator.h"

#include <ATen/Parallel.h>

#include <ranges>

#include "base/error.h"
#include "base/interrupt.h"
#include "config/config.h"
#include "corpus/datasets.h"
#include "store/tokenizer_files.h"

namespace tolk {
namespace {

// These go from rank 0 to the others, and return what rank 0 gave.
std::map<std::string, std::string> share(Ranks& ranks,
                                         const std::map<std::string, std::string>& texts) {
  std::vector<std::string> flat;
  for (const auto& [name, text] : texts) flat.insert(flat.end(), {name, text});
  ranks.broadcast(flat);
  std::map<std::string, std::string> shared;
  for (size_t i = 0; i < flat.size(); i += 2) shared[flat[i]] = flat[i + 1];
  return shared;
}

StepMessage share(Ranks& ranks, StepMessage order) {
  std::vector<std::string> bytes{std::string(reinterpret_cast<const char*>(&order), sizeof(order))};
  ranks.broadcast(bytes);
  std::string_view received = bytes.front();
  return take_value<StepMessage>(received);
}

// At the start, and again after each checkpoint: unlike CPUs round the same update differently.
void share_state_if_due(Ranks& ranks, const Updater& updater, int step, int checkpoint_steps,
                        bool& has_shared) {
  if (std::exchange(has_shared, true) && (step - 1) % checkpoint_steps != 0) return;
  const NamedTensors state = updater.state();
  const auto tensors = state | std::views::values;
  ranks.broadcast(std::vector<Tensor>(tensors.begin(), tensors.end()));
}

}  // namespace

Coordinator::Coordinator(Ranks& ranks, Config config, const TrainingData& data)
    : ranks_(ranks), checkpoint_steps_(config.training.checkpoint_steps) {
  std::map<std::string, std::string> settings;
  for (const Field& field : fields_of(config)) settings[field.key] = field.get();
  share(ranks, settings);
  share(ranks, by_name(data.tokenizers.files()));
  share(ranks, {{"fingerprint", data.fingerprint}});
}

void Coordinator::order(const StepMessage& order, const Updater& updater) {
  if (ranks_.count() == 1) return;
  share(ranks_, order);
  share_state_if_due(ranks_, updater, order.step, checkpoint_steps_, has_ordered_);
}

void Coordinator::stop_workers() { share(ranks_, StepMessage()); }

void cancel_workers(Ranks& ranks) { share(ranks, std::map<std::string, std::string>()); }

void run_worker(Ranks& ranks, const Request& request, at::Device device) {
  const auto receive = [&] { return share(ranks, std::map<std::string, std::string>()); };
  Settings settings;
  for (const auto& [key, value] : receive()) settings.push_back(from_command_line(key, value));
  if (settings.empty()) return;
  Config config = resolve(settings);
  const Tokenizers tokenizers(from_names(receive(), "rank 0"));
  const std::string fingerprint = receive().at("fingerprint");

  // This host may have to fetch a data set for itself.
  if (const DataOptions asked = request.config().data;
      !asked.dataset.empty() && !config.data.dataset.empty()) {
    config.data = locate_data(asked);
  }
  const int threads = at::get_num_threads();
  const TrainingData data = TrainingText(config.data, config.training.seed)
                                .encode(tokenizers, config.model.max_positions, threads);
  if (data.fingerprint != fingerprint) {
    refuse("rank {} reads other data than rank 0: {}. Give every host the same files", ranks.rank(),
           describe_change(fingerprint, data.fingerprint));
  }

  const InterruptGuard guard;
  Updater updater({config.model, tokenizers.vocabularies(), random_weights(),
                   training_backend(config.training, device)},
                  config.training, &ranks);
  BatchStream batches(data, config, threads);
  bool has_state = false;
  for (StepMessage order; (order = share(ranks, StepMessage())).step > 0;) {
    share_state_if_due(ranks, updater, order.step, config.training.checkpoint_steps, has_state);
    updater.update(batches.next(order.position, order.step), order.step, order.rate);
  }
}

}  // namespace tolk
