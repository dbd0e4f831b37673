#include "train/sampled_softmax.h"

#include <catch2/generators/catch_generators.hpp>

#include "corpus/batch_stream.h"
#include "support/sample.h"
#include "support/tensors.h"
#include "train/updater.h"
#include "translate/pair_batches.h"

namespace tolk::test {
namespace {

TrainingData sample_data() {
  DataOptions options;
  options.train.src = source_file("data/sample/train.en");
  options.train.tgt = source_file("data/sample/train.de");
  return TrainingText(options, 1).encode(sample_tokenizers(), 1024, 1);
}

Transformer model_of_sample(bool output_bias) {
  ModelOptions options = odd_model();
  options.dropout = 0;
  options.max_positions = 1024;
  options.output_bias = output_bias;
  return {options, sample_tokenizers().vocabularies(), noisy_weights(1)};
}

}  // namespace

TEST_CASE("a logit's correction is minus the log of how often its subword is sampled") {
  constexpr int kSteps = 2000;
  const TrainingData data = sample_data();
  Config config;
  config.training.batch_tokens = 400;
  config.training.softmax_share = 0.2;
  config.training.two_way_steps = GENERATE(0, 2000);
  const SampledSoftmax softmax(data, config.training);
  const Transformer model = model_of_sample(false);
  BatchStream batches(data, config, 1);
  DataPosition position;
  const Tensor times = at::zeros({model.vocabularies().target_size});
  const Tensor corrections = at::zeros_like(times);
  for (int step = 1; step <= kSteps; ++step) {
    const OutputSample sample = softmax.draw(batches.next(position, step), step, model).value();
    times.index_add_(0, sample.tokens, at::ones_like(sample.corrections));
    corrections.index_copy_(0, sample.tokens, sample.corrections);
  }
  const Tensor chances = (-corrections).exp();
  CHECK(chances.std().item<double>() > 0.2);
  CHECK((times / kSteps - chances).abs().mean().item<double>() < 0.02);
}

TEST_CASE("the sampled loss is the full one with the other logits masked, in any passes") {
  const TrainingData data = sample_data();
  const TrainingOptions options{.batch_tokens = 100,
                                .micro_batch_tokens = GENERATE(0, 1),
                                .label_smoothing = 0,
                                .softmax_share = 0.2};
  const bool output_bias = GENERATE(false, true);
  const std::vector batch{data.train[0], data.train[1], data.train[2]};
  const SampledSoftmax softmax(data, options);
  Updater sampled(model_of_sample(output_bias), options, nullptr, softmax);
  const double loss = sampled.compute_gradients(batch, 7).loss;

  const Transformer twin = model_of_sample(output_bias);
  const OutputSample sample = softmax.draw(batch, 7, twin).value();
  const Tensor mask = at::full({twin.vocabularies().target_size}, -1e9)
                          .index_copy(0, sample.tokens, sample.corrections);
  CHECK(sample.tokens.numel() < mask.numel() / 2);
  PairBatch pairs;
  pairs.append(batch);
  const Tensor states = teacher_force(twin, pairs.sources, pairs.targets, Mode::inference, nullptr);
  const Tensor expected =
      at::cross_entropy_loss(twin.logits(states) + mask, pack_with_eos(twin, pairs.targets).tokens);
  expected.backward();
  CHECK(std::abs(loss - expected.item<double>()) < 1e-4);
  for (size_t i = 0; i < twin.parameters().size(); ++i)
    check_close(sampled.model().parameters()[i].value.grad(), twin.parameters()[i].value.grad());
}

}  // namespace tolk::test
