#include <c10/util/ThreadLocalDebugInfo.h>

#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"
#include "support/equations.h"

namespace tolk::test {
namespace {

// The paper's equation 1, a sentence and a head at a time.
Tensor obvious_attention(const ops::Backend& /*backend*/, const ops::AttentionInputs& inputs,
                         const Sequences& of_queries, const Sequences& of_keys, ops::Mask mask) {
  Tensors sentences;
  for (int64_t i = 0; i < of_queries.count(); ++i) {
    const auto part = [&](const Tensor& all, const Sequences& sequences) {
      return all.narrow(0, sequences.offset(i), sequences.length(i));
    };
    const ops::AttentionInputs sentence{part(inputs.queries, of_queries),
                                        part(inputs.keys, of_keys), part(inputs.values, of_keys),
                                        inputs.heads};
    Tensors heads;
    for (int64_t h = 0; h < inputs.heads; ++h)
      heads.push_back(softmax_head(sentence.of_heads(h, h + 1), mask));
    sentences.push_back(at::cat(heads, 1));
  }
  return at::cat(sentences);
}

}  // namespace

TEST_CASE("attention's kernel and plain form equal the equation, forwards and backwards") {
  const auto [heads, d_k, d_v] =
      GENERATE(table<int64_t, int64_t, int64_t>({{1, 1, 1}, {3, 5, 9}, {4, 32, 32}, {2, 41, 19}}));
  const auto mask = GENERATE(ops::Mask::none, ops::Mask::causal);
  CAPTURE(heads, d_k, d_v, mask);
  const Sequences of_queries({1, 7, 3, 16, 17, 2, 35, 4, 9, 5, 128, 129, 201, 2}, at::kCPU);
  const Sequences of_keys =
      mask == ops::Mask::causal
          ? of_queries
          : Sequences({5, 1, 33, 16, 3, 8, 15, 49, 2, 4, 130, 128, 300, 150}, at::kCPU);
  at::manual_seed(5);
  const Tensors inputs{2 * at::randn({of_queries.tokens(), heads * d_k}),
                       at::randn({of_keys.tokens(), heads * (d_k + d_v)})};
  const auto with = [&](auto attention) -> Operation {
    return [&, attention](const ops::Backend& backend, const Tensors& x) {
      const Tensors parts = x[1].split_with_sizes({heads * d_k, heads * d_v}, 1);
      return Tensors{std::invoke(attention, backend,
                                 ops::AttentionInputs{x[0], parts[0], parts[1], heads}, of_queries,
                                 of_keys, mask)};
    };
  };
  check_agreement(with(&ops::Backend::attention), with(&ops::Backend::attention), inputs);
  check_agreement(with(&ops::Backend::attention), with(obvious_attention), inputs, plain_forms());
}

TEST_CASE("a bias by distance is added to the scores, forwards and backwards") {
  const auto mask = GENERATE(ops::Mask::none, ops::Mask::causal);
  const Sequences sequences({1, 7, 17, 2, 128, 201}, at::kCPU);
  at::manual_seed(7);
  const Tensors inputs{at::randn({sequences.tokens(), 36}), at::randn({3, 11})};
  const Operation biased = [&](const ops::Backend& backend, const Tensors& x) {
    const Tensors parts = x[0].chunk(3, 1);
    return Tensors{
        backend.attention({parts[0], parts[1], parts[2], 3, x[1]}, sequences, sequences, mask)};
  };
  const Operation equation = [&](const ops::Backend& /*backend*/, const Tensors& x) {
    Tensors sentences;
    for (int64_t i = 0; i < sequences.count(); ++i) {
      const int64_t length = sequences.length(i);
      const Tensors qkv = x[0].narrow(0, sequences.offset(i), length)
                              .view({length, 3, 3, 4})
                              .permute({1, 2, 0, 3})
                              .unbind();
      const Tensor after = at::arange(length) - at::arange(length).unsqueeze(1);
      Tensor scores = (qkv[0].matmul(qkv[1].mT()) / 2) +
                      x[1].t().index({after.clamp(-5, 5) + 5}).permute({2, 0, 1});
      if (mask == ops::Mask::causal) scores = scores.masked_fill(after > 0, -INFINITY);
      sentences.push_back(scores.softmax(2).matmul(qkv[2]).transpose(0, 1).flatten(1));
    }
    return Tensors{at::cat(sentences)};
  };
  check_agreement(biased, biased, inputs);
  check_agreement(biased, equation, inputs, plain_forms());
}

TEST_CASE("windowed heads see only their neighbours, forwards and backwards") {
  const auto mask = GENERATE(ops::Mask::none, ops::Mask::causal);
  const auto window = GENERATE(ops::Window{3, 1}, ops::Window{2, 19}, ops::Window{1, 110});
  CAPTURE(mask, window.heads, window.reach);
  const Sequences sequences({1, 7, 17, 2, 50, 128, 301}, at::kCPU);
  at::manual_seed(8);
  const Operation windowed = [&](const ops::Backend& backend, const Tensors& x) {
    const Tensors parts = x[0].chunk(3, 1);
    return Tensors{
        backend.window_attention({parts[0], parts[1], parts[2], 3}, sequences, mask, window)};
  };
  const Operation by_bias = [&](const ops::Backend& backend, const Tensors& x) {
    const Tensors parts = x[0].chunk(3, 1);
    const Tensor bias = at::zeros({3, (2 * window.reach) + 3}, x[0].options());
    for (const int64_t end : {0, -1}) bias.slice(0, 0, window.heads).select(1, end).fill_(-1e4);
    return Tensors{
        backend.attention({parts[0], parts[1], parts[2], 3, bias}, sequences, sequences, mask)};
  };
  const Tensors inputs{at::randn({sequences.tokens(), 45})};
  check_agreement(windowed, by_bias, inputs);
  check_agreement(windowed, by_bias, inputs, plain_forms());
}

TEST_CASE("the kernels skip the heads that a token is not routed to, and nothing else") {
  if (!ops::kHasKernels) SKIP("this build has no kernel");
  const auto mask = GENERATE(ops::Mask::none, ops::Mask::causal);
  const Sequences sequences({1, 7, 17, 2, 128, 301}, at::kCPU);
  at::manual_seed(9);
  // No token chooses the last head, and all the first.
  const Tensor routing =
      at::rand({sequences.tokens(), 4}).lt(at::tensor({2.0, 0.6, 0.1, -1.0})).to(at::kFloat);
  const Tensor by_column = routing.repeat_interleave(5, 1);
  const Operation routed = [&](const ops::Backend& backend, const Tensors& x) {
    const Tensors parts = x[0].chunk(3, 1);
    return Tensors{backend.attention({parts[0], parts[1], parts[2], 4, x[1], routing}, sequences,
                                     sequences, mask)};
  };
  const Operation zeroed = [&](const ops::Backend& backend, const Tensors& x) {
    return Tensors{routed(backend, x).front() * by_column};
  };
  const Tensor x = at::randn({sequences.tokens(), 60});
  check_agreement(routed, zeroed, {x, at::randn({4, 7})});

  const Tensors parts = x.chunk(3, 1);
  const Sequences of_slots(std::vector<int64_t>(sequences.tokens(), 6), at::kCPU);
  const Tensor slots = at::randint(40, {of_slots.tokens()}, at::kLong);
  const ops::AttentionInputs step{parts[0], parts[1], parts[2], 4, {}, routing};
  const Tensor expected = plain_forms()->cached_attention(step, slots, of_slots) * by_column;
  on_every_target(
      [&] { check_close(with_kernels()->cached_attention(step, slots, of_slots), expected); });
}

TEST_CASE("over a long sequence, attention keeps less than the square of its length") {
  if (!ops::kHasKernels) SKIP("this build has no kernel");
  // Counts what is allocated and not yet freed.
  struct Memory final : c10::MemoryReportingInfoBase {
    int64_t held = 0;
    void reportMemoryUsage(void* /*pointer*/, int64_t bytes, size_t /*allocated*/,
                           size_t /*reserved*/, c10::Device /*device*/) override {
      held += bytes;
    }
    bool memoryProfilingEnabled() const override { return true; }
  };
  const Sequences sequence({2048}, at::kCPU);
  const Tensor x = at::randn({2048, 16}).requires_grad_();
  const auto memory = std::make_shared<Memory>();
  const c10::DebugInfoGuard guard(c10::DebugInfoKind::PROFILER_STATE, memory);
  const Tensor y = with_kernels()->attention({x, x, x, 2}, sequence, sequence, ops::Mask::none);
  CHECK(memory->held == y.numel() * y.element_size());
}

TEST_CASE("the weights that are shown are those that attention uses") {
  const auto mask = GENERATE(ops::Mask::none, ops::Mask::causal);
  const Sequences sequences({4, 1, 9}, at::kCPU);
  const ops::AttentionInputs inputs{at::randn({14, 6}), at::randn({14, 6}), at::randn({14, 8}), 2};
  const Tensor values = sequences.pad(inputs.values).unflatten(2, {2, 4}).transpose(1, 2);
  check_close(sequences.unpad(ops::attention_weights(inputs, sequences, sequences, mask)
                                  .matmul(values)
                                  .transpose(1, 2)),
              with_kernels()->attention(inputs, sequences, sequences, mask));
}

TEST_CASE("cached attention equals attention over the rows that the slots name") {
  const auto [heads, d_k, d_v] =
      GENERATE(table<int64_t, int64_t, int64_t>({{3, 5, 9}, {8, 64, 33}}));
  at::manual_seed(6);
  const Sequences of_slots({1, 19, 4, 16, 33}, at::kCPU);
  const Tensor slots = at::randint(40, {of_slots.tokens()}, at::kLong);
  const ops::AttentionInputs inputs{at::randn({5, heads * d_k}), at::randn({40, heads * d_k}),
                                    at::randn({40, heads * d_v}), heads};
  const Tensor expected = obvious_attention(
      *plain_forms(),
      {inputs.queries, inputs.keys.index({slots}), inputs.values.index({slots}), heads},
      Sequences({1, 1, 1, 1, 1}, at::kCPU), of_slots, ops::Mask::none);
  on_every_target(
      [&] { check_close(with_kernels()->cached_attention(inputs, slots, of_slots), expected); });
  check_close(plain_forms()->cached_attention(inputs, slots, of_slots), expected);
}

}  // namespace tolk::test
