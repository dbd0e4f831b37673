#include "train/checkpoints.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "store/safetensors.h"

namespace tolk {

// With defaults, so that a field can be added without breaking stored runs.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DataPosition, epoch, batch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Validation, loss, bleu, chrf, length_ratio,
                                                bleu_counts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunState, step, position, source_tokens,
                                                target_tokens, train_seconds, unlogged_loss,
                                                unlogged_tokens, skipped_in_a_row, validated_step,
                                                best_step, best, validations_since_best,
                                                metrics_bytes, start, general_start, finished)

namespace {

constexpr auto kStep = CheckpointFiles::Kind::step;
constexpr auto kBest = CheckpointFiles::Kind::best;

}  // namespace

std::optional<RunState> Checkpoints::latest() const {
  const std::vector<int> saved = files_.steps(kStep);
  if (saved.empty()) return std::nullopt;
  const fs::path newest = files_.file(kStep, saved.front());
  const SafetensorsFile file(newest);
  Metadata metadata = file.header.metadata;
  if (metadata["format_version"] != CheckpointFiles::kFormatVersion) {
    refuse("{}: format_version '{}' is not one that this tolk reads; upgrade tolk", newest,
           metadata["format_version"]);
  }
  const char* const other_way = saved.size() > 1
                                    ? "delete it to resume from the one before"
                                    : "start a new run from this one's model with --init";
  try {
    file.verify();
    return nlohmann::json::parse(metadata["state"]).get<RunState>();
  } catch (const InputError& damage) {
    refuse("{}, or {}", damage.what(), other_way);
  } catch (const nlohmann::json::exception&) {
    refuse("{}: its training state is damaged; {}", newest, other_way);
  }
}

void Checkpoints::restore(int step, const Updater& updater) const {
  const SafetensorsFile reader(files_.file(kStep, step));
  for (const auto& [name, tensor] : updater.state())
    tensor.copy_(read_tensor(reader, name, tensor.sizes()));
}

void Checkpoints::save(const RunState& state, const Updater& updater,
                       const TrainingOptions& options) const {
  files_.make_folder();
  write_safetensors(files_.file(kStep, state.step), updater.state(),
                    {{"format_version", CheckpointFiles::kFormatVersion},
                     {"state", nlohmann::json(state).dump()}});
  const std::vector<int> kept = regular_steps(state.step, options, options.average_checkpoints);
  for (const int step : files_.steps(kStep)) {
    if (step != state.step && std::ranges::count(kept, step) == 0)
      fs::remove(files_.file(kStep, step));
  }
  for (const int step : files_.steps(kBest)) {
    if (step != state.best_step) fs::remove(files_.file(kBest, step));
  }
}

std::optional<NamedTensors> Checkpoints::average(int step, const Updater& updater,
                                                 const TrainingOptions& options) const {
  const std::vector<int> earlier =
      regular_steps(step - 1, options, options.average_checkpoints - 1);
  if (earlier.empty()) return std::nullopt;
  NamedTensors mean = updater.kept_weights();
  for (auto& [name, sum] : mean) sum = sum.clone();
  for (const int other : earlier) {
    const SafetensorsFile reader(files_.file(kStep, other));
    reader.verify();
    for (const auto& [name, sum] : mean) {
      sum.add_(read_tensor(reader, updater.kept_prefix() + name, sum.sizes()).to(sum.device()));
    }
  }
  for (const auto& [name, sum] : mean) sum.div_(std::ssize(earlier) + 1);
  return mean;
}

void Checkpoints::save_best(int step, const NamedTensors& weights) const {
  files_.make_folder();
  write_safetensors(files_.file(kBest, step), weights);
}

NamedTensors Checkpoints::load_best(int step, const NamedTensors& like) const {
  const SafetensorsFile reader(files_.file(kBest, step));
  reader.verify();
  NamedTensors weights;
  for (const auto& [name, tensor] : like) weights[name] = read_tensor(reader, name, tensor.sizes());
  return weights;
}

// Checkpoints of interruptions do not count, or stopping a run would change its average.
std::vector<int> Checkpoints::regular_steps(int up_to, const TrainingOptions& options,
                                            int count) const {
  std::vector<int> regular = files_.steps(kStep);
  std::erase_if(regular,
                [&](int step) { return step > up_to || step % options.checkpoint_steps != 0; });
  regular.resize(std::min<size_t>(regular.size(), count));
  return regular;
}

}  // namespace tolk
