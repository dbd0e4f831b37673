#include "heads/prune.h"

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/log.h"

namespace tolk {
namespace {

// `gates` with up to `count` more closed. Heads are compared by their sensitivity as it is: scaled
// within each layer, it would hide the layers that matter little as a whole.
HeadGates close_least_important(const Study& study, const HeadGates& gates, int count) {
  const std::vector<HeadPlace> heads = all_heads(study.model.options());
  const std::vector<double> importance = sensitivities(study, gates);
  std::vector<size_t> order(heads.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return importance[i]; });
  HeadGates closed;
  for (const auto& [site, values] : gates) closed[site] = values.clone();
  for (const size_t i : order) {
    const Tensor& values = closed[heads[i].site];
    if (count == 0 || !can_be_pruned(mechanism_at(study.model.options(), heads[i].site))) continue;
    if (values[heads[i].index].item<float>() == 0 || values.sum().item<float>() == 1) continue;
    values[heads[i].index] = 0;
    --count;
  }
  return closed;
}

int count_removable(const ModelOptions& options) {
  int count = 0;
  for (const Site site : sites_of(options)) {
    if (can_be_pruned(mechanism_at(options, site)))
      count += static_cast<int>(heads_at(options, site).size()) - 1;
  }
  return count;
}

Tensor keep_heads(const Tensor& tensor, const HeadAxis& heads, const Tensor& gates) {
  std::vector<Tensor> kept;
  kept.reserve(heads.widths.size());
  for (const int64_t width : heads.widths) kept.push_back(gates.repeat_interleave(width));
  return tensor.index_select(heads.axis, at::cat(kept).nonzero().flatten());
}

}  // namespace

HeadGates choose_heads(const Study& study, const PruningGoal& goal) {
  const auto total = static_cast<int>(all_heads(study.model.options()).size());
  const int removable = count_removable(study.model.options());
  const int wanted = goal.share ? static_cast<int>(std::lround(*goal.share * total)) : removable;
  if (wanted > removable || removable == 0) {
    refuse(
        "at most {} of this model's {} heads can go: each layer keeps one, and routed, latent and "
        "delta layers keep all",
        removable, total);
  }
  if (wanted == 0) {
    log::warn(
        "--share is less than one of this model's {} heads, so none goes; give at least {:.3f}",
        total, 1.0 / total);
  }
  HeadGates gates = study.open_gates();
  const double whole = study.bleu(gates);
  log::info("With all {} heads: BLEU {:.2f}", total, whole);
  for (int gone = 0, step = std::max(1, total / 20); gone < wanted && step > 0;) {
    step = std::min(step, wanted - gone);
    HeadGates trial = close_least_important(study, gates, step);
    const double bleu = study.bleu(trial);
    const bool is_too_much = goal.max_loss && whole - bleu > *goal.max_loss;
    log::info("Without {} ({:.0f}%): BLEU {:.2f}{}", gone + step, 100.0 * (gone + step) / total,
              bleu, is_too_much ? ", too low" : "");
    if (is_too_much) {
      step /= 2;
    } else {
      gates = std::move(trial);
      gone += step;
    }
  }
  return gates;
}

std::pair<ModelOptions, NamedTensors> remove_heads(const Transformer& model,
                                                   const HeadGates& gates) {
  ModelOptions options = model.options();
  for (const HeadPlace& head : all_heads(model.options())) {
    if (gates.at(head.site)[head.index].item<float>() != 0) continue;
    options.pruned_heads.push_back(head);
  }
  NamedTensors weights = model.weights();
  for (const Parameter& parameter : model.parameters()) {
    if (!parameter.heads) continue;
    Tensor& weight = weights.at(parameter.name);
    weight = keep_heads(weight, *parameter.heads, gates.at(parameter.heads->site));
  }
  return {options, weights};
}

}  // namespace tolk
