#pragma once

#include <memory>

#include "ops/adam.h"
#include "ops/add_norm.h"
#include "ops/attention.h"
#include "ops/delta_rule.h"
#include "ops/dropout.h"
#include "ops/muon.h"
#include "ops/output_loss.h"
#include "ops/token_scores.h"
#include "ops/update_gate.h"
#include "ops/weights.h"

namespace tolk::ops {

#ifdef TOLK_WITH_KERNELS
constexpr bool kHasKernels = true;
#else
constexpr bool kHasKernels = false;
#endif

// How a model's operations run. It is chosen when the model is built.
struct BackendOptions {
  at::Device device = at::kCPU;
  // Of matrix multiplications, and of the activations that are saved for the backward pass. With
  // 16 bits, sums and trainable weights stay fp32. Tests compare with fp64.
  at::ScalarType precision = at::kFloat;
  Storage storage = Storage::trainable;
  bool plain = false;  // the plain forms, even where there are faster ones
};

// The operations that a model and its training are made of. This class has their plain LibTorch
// forms, which run anywhere and define the results. A device with faster forms overrides them.
class Backend : public std::enable_shared_from_this<Backend> {
 public:
  explicit Backend(const BackendOptions& options) : options_(options) {}
  virtual ~Backend() = default;

  const BackendOptions& options() const { return options_; }
  at::Device device() const { return options_.device; }
  // Of parameters and of the residual stream.
  at::TensorOptions tensor_options() const {
    return at::device(device()).dtype(at::promote_types(options_.precision, at::kFloat));
  }

  // What will not be trained is rounded to the precision once, and not at each use.
  Tensor as_stored(const Tensor& x) const {
    return options_.storage == Storage::trainable ? x : in_precision(x);
  }
  // Puts a matrix into this backend's storage. The matrices of one model share an arena.
  virtual SharedWeights store(const Tensor& matrix, WeightArena& arena) const;
  // For int8 storage, from a matrix that is quantised already.
  virtual SharedWeights store_int8(const Quantized& matrix, WeightArena& arena) const;
  // Bits that store() quantises to: 8, or 7 on a CPU without int8 dot products.
  virtual int weight_bits() const { return 8; }
  // Of a CPU: whether the kernels train faster in bf16 than in fp32.
  virtual bool is_faster_in_bf16() const { return false; }
  // activation(x Wᵀ + b) for x [tokens, in], weight [out, in] and bias [out] or undefined.
  virtual Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias,
                        Activation activation) const;

  // table[indices]
  virtual Tensor embedding(const Tensor& table, const Tensor& indices) const;

  virtual Tensor dropout(const Tensor& x, const Dropout& dropout) const;
  // sum = residual + dropout(update), and its norm. All are [tokens, width].
  virtual SumAndNorm add_norm(const Tensor& residual, const Tensor& update, const Dropout& dropout,
                              const Norm& norm) const;

  // RoPE (Su et al. 2021). `angles` is [tokens, d]: the cosines of d / 2 angles, and then their
  // sines. In each of the first `heads` runs of d columns of x, the pair of columns i and i + d / 2
  // is rotated by angle i. Any further columns stay as they are.
  virtual Tensor rope(const Tensor& x, const Tensor& angles, int64_t heads) const;
  // softmax(Q Kᵀ / √d_k) V for each head, where the queries of sentence i see the keys of sentence
  // i. Returns [query tokens, heads * d_v].
  virtual Tensor attention(const AttentionInputs& inputs, const Sequences& of_queries,
                           const Sequences& of_keys, Mask mask) const;
  // Self-attention in which some heads see only the tokens nearby. Their time and memory are
  // O(tokens * window.reach).
  virtual Tensor window_attention(const AttentionInputs& inputs, const Sequences& sequences,
                                  Mask mask, Window window) const;
  // Returns [tokens, heads * d_v].
  virtual Tensor delta_rule(const DeltaInputs& inputs, const Sequences& sequences) const;

  // Whether cached_attention() reads the slots where they lie. The plain form gathers them.
  virtual bool follows_slots() const { return false; }
  // Attention for one query a sentence over a KV cache: `slots` lists the rows that each sees,
  // sentence after sentence. Keys as wide as one head are shared by all heads, and so are their
  // values. Without gradients.
  virtual Tensor cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                                  const Sequences& of_slots) const;
  // cache[slots] = rows
  virtual void store_rows(const Tensor& cache, const Tensor& slots, const Tensor& rows) const;
  // From log_softmax(logits). This is the one point at which a decoder step waits for the device.
  virtual TokenScores score_tokens(const Tensor& logits, const TokenQuery& query) const;

  // The label-smoothed cross-entropy of the logits states · weightᵀ, for states [tokens, d_model],
  // weight [vocabulary, d_model] and labels [tokens].
  virtual Loss output_loss(const Tensor& states, const Tensor& weight, const Tensor& labels,
                           const LossOptions& options) const;
  // These two work in place, and may overwrite the gradients.
  virtual void adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& step,
                           const UpdateGate& gate) const;
  virtual void muon_update(const std::vector<MuonTensors>& matrices, const MuonStep& step,
                           const UpdateGate& gate) const;
  // The Euclidean norm of all the elements together, as a scalar in fp64 on the device.
  virtual Tensor total_norm(const std::vector<Tensor>& tensors) const;

 private:
  Tensor banded_attention(const AttentionInputs& inputs, const Sequences& sequences, Mask mask,
                          int64_t window) const;
  Tensor in_precision(const Tensor& x) const { return x.defined() ? x.to(options_.precision) : x; }

  BackendOptions options_;
};

using SharedBackend = std::shared_ptr<const Backend>;

// The one place that decides which forms run.
SharedBackend make_backend(const BackendOptions& options);

}  // namespace tolk::ops
