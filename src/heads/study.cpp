#include "heads/study.h"

#include <torch/csrc/autograd/autograd.h>

#include <algorithm>

#include "base/error.h"
#include "metrics/summary.h"
#include "model/packing.h"
#include "store/stored_model.h"

namespace tolk {
namespace {

// In fp32, and with the prompt of the translator's target language.
Transformer load_beside(const TextTranslator& translator, const Path& folder) {
  ModelFolder stored = open_model_folder(folder);
  stored.config.model.prompt = translator.config().model.prompt;
  return load_model(stored, {.device = translator.ensemble().device()});
}

}  // namespace

Study::Study(TextTranslator loaded, const Path& folder,
             const std::vector<std::vector<std::string>>& text)
    : translator(std::move(loaded)),
      model(load_beside(translator, folder)),
      sources(text.at(0)),
      references(text.at(1)) {
  model.parameters().freeze([](const ParameterSpec& /*any*/) { return true; });
  // The attention weights of every head are kept for a batch, and they grow with the square of
  // this.
  const int longest = std::min(translator.ensemble().max_length(), 256);
  references = translator.as_targets(references, sources);
  pairs = encode_pairs(translator.tokenizers(), translator.with_language_tags(sources), references);
  std::erase_if(pairs, [&](const TokenPair& pair) {
    return pair.source.empty() || pair.target.empty() ||
           std::cmp_greater(pair.longer_side(), longest);
  });
  if (pairs.empty()) refuse("no pair of lines has from 1 to {} subwords on both sides", longest);
  std::ranges::stable_sort(pairs, {}, &TokenPair::longer_side);
}

std::vector<PairBatch> Study::batches() const {
  std::vector<Example> examples;
  examples.reserve(pairs.size());
  for (const auto& [source, target] : pairs) examples.push_back({source, target});
  return in_batches(examples);
}

double Study::bleu(const HeadGates& gates) const {
  HeadGates closed;  // a gate takes time, even at 1
  for (const auto& [site, values] : gates) {
    if (values.ne(1).any().item<bool>()) closed[site] = values;
  }
  if (closed.empty() && ungated_bleu_) return *ungated_bleu_;
  const auto hypotheses = translator.with_gates(closed).translate(sources);
  const double bleu = summarize(hypotheses, references, translator.config().tgt_lang).bleu;
  if (closed.empty()) ungated_bleu_ = bleu;
  return bleu;
}

HeadGates Study::open_gates() const {
  HeadGates gates;
  for (const Site site : sites_of(model.options())) {
    gates[site] = at::ones({std::ssize(heads_at(model.options(), site))}, model.device());
  }
  return gates;
}

std::vector<HeadPlace> all_heads(const ModelOptions& options) {
  std::vector<HeadPlace> heads;
  for (const Site site : sites_of(options)) {
    int index = 0;
    for (const int number : heads_at(options, site)) heads.push_back({{site, number}, index++});
  }
  return heads;
}

// Each sentence has gates of its own, so one backward pass gives all their gradients.
std::vector<double> sensitivities(const Study& study, const HeadGates& gates) {
  const Transformer& model = study.model;
  Tensor total = at::zeros({std::ssize(all_heads(model.options()))}, at::kDouble);
  for (const auto& [sources, targets] : study.batches()) {
    Hooks hooks;
    std::vector<Tensor> inputs;
    for (const auto& [site, values] : gates) {
      inputs.push_back(hooks.gates[site] =
                           values.repeat({std::ssize(sources), 1}).requires_grad_());
    }
    const Tensor states = teacher_force(model, sources, targets, Mode::inference, &hooks);
    const Tensor loss = model.loss(states, pack_with_eos(model, targets).tokens, {}).objective;
    total += at::cat(torch::autograd::grad({loss}, inputs), 1).abs().sum(0).cpu();
  }
  total /= std::ssize(study.pairs);
  return {total.const_data_ptr<double>(), total.const_data_ptr<double>() + total.numel()};
}

}  // namespace tolk
