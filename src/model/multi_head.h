#pragma once

#include "model/attention.h"
#include "model/linear.h"

// Section 3.2 of the paper: MultiHead(Q, K, V) = Concat(head_1, ..., head_h) Wᴼ.
namespace tolk {

// The heads' projections lie side by side in one matrix, and keys beside values, since one large
// GEMM is faster than many small ones.
struct Heads {
  Site site;
  int64_t count;
  int64_t key_width;    // h * d_k
  int64_t value_width;  // h * d_v
  bool scales_scores;

  Heads(const ModelOptions& options, Site where);

  ops::Mask mask() const {
    return site.place == Place::decoder ? ops::Mask::causal : ops::Mask::none;
  }
  // Backend::attention always divides by √d_k, so a model that should not has it undone here.
  Tensor prepare(const Tensor& queries) const;
};

// Queries, keys and values all come from x.
class SelfAttention : public Attention {
 public:
  SelfAttention(const Scope& scope, const ModelOptions& options, Site site);

  Tensor attend(const Tensor& x, const Context& context) const final;

 protected:
  const Heads& heads() const { return heads_; }
  // The heads' outputs, [tokens, h * d_v].
  virtual Tensor mix(const ops::AttentionInputs& inputs, const Tensor& x,
                     const Context& context) const;

 private:
  Heads heads_;
  std::vector<int> numbers_;  // of the heads that pruning has left
  Linear projection_;
  Linear output_;
};

// Queries come from x, and keys and values from the encoder's output.
class CrossAttention final : public Attention {
 public:
  CrossAttention(const Scope& scope, const ModelOptions& options, Site site);

  Tensor attend(const Tensor& x, const Context& context) const override;

 private:
  Tensor mix(const Tensor& queries, const Context& context) const;

  Heads heads_;
  Linear query_;
  Linear key_value_;
  Linear output_;
};

}  // namespace tolk
