// probe CONFIG BATCHES OUT kernels|plain: trains a small model, and writes what the Python tests
// compare: the starting weights, the logits and gradients of the first batch, and every loss.
#include <nlohmann/json.hpp>

#include "config/config.h"
#include "model/packing.h"
#include "store/safetensors.h"
#include "train/schedule.h"
#include "train/updater.h"

namespace tolk {
namespace {

using Pairs = std::vector<std::pair<Tokens, Tokens>>;

std::vector<Example> examples_of(const Pairs& pairs) {
  std::vector<Example> examples;
  for (const auto& [source, target] : pairs) examples.push_back({source, target});
  return examples;
}

Tensor logits_of(const Transformer& model, const Pairs& pairs) {
  TokenSpans sources;
  TokenSpans targets;
  for (const auto& [source, target] : pairs) {
    sources.emplace_back(source);
    targets.emplace_back(target);
  }
  return model.logits(teacher_force(model, sources, targets, Mode::inference, nullptr));
}

NamedTensors probe(const Config& config, const std::vector<Pairs>& batches, bool plain) {
  at::manual_seed(config.training.seed);
  const int size = config.tokenizer.vocab_size;
  Updater updater({config.model, {size, size}, random_weights(), {.plain = plain}},
                  config.training);
  NamedTensors results;
  for (const auto& [name, weight] : updater.model().weights()) {
    results["start." + name] =
        weight.add_(0.05 * at::randn_like(weight)).clone();  // no zero biases
  }
  results["logits"] = logits_of(updater.model(), batches.front());
  std::vector<double> losses;
  for (const Pairs& batch : batches) {
    const int step = static_cast<int>(losses.size()) + 1;
    losses.push_back(updater.update(examples_of(batch), step, learning_rate(config, step)).loss);
    for (const Parameter& parameter : updater.model().parameters()) {
      results.try_emplace("gradient." + parameter.name, parameter.value.grad().clone());
    }
  }
  results["losses"] = at::tensor(losses);
  return results;
}

}  // namespace
}  // namespace tolk

int main(int argc, char** argv) try {
  using namespace tolk;
  if (argc != 5) return 2;
  write_safetensors(
      argv[3], probe(resolve(read_settings(argv[1])), nlohmann::json::parse(read_file(argv[2])),
                     std::string_view(argv[4]) == "plain"));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
