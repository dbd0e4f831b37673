#include "train/start/lexical_start.h"

#include <fmt/format.h>

#include "model/embedding.h"
#include "model/multi_head.h"
#include "model/transformer.h"
#include "train/start/lexical_embeddings.h"

namespace tolk {
namespace {

// So that a token's embedding reaches the top of its stack.
constexpr double kBranchScale = 0.1;
constexpr double kNeighbourBias = 4;
constexpr double kPreviousTokenBias = 6;
constexpr double kPreviousTokenWeight = 0.7;  // in the encoder's states, beside the token's own

class AttentionStart {
 public:
  AttentionStart(const ModelOptions& options, NamedTensors& weights)
      : options_(options), weights_(weights) {}

  // Half of the heads start on a neighbour.
  void look_at_neighbours(Site site) {
    if (!can_aim(site)) return;
    for (int64_t head = 0; head < Heads(options_, site).count; ++head) {
      if (head % 4 == 0) aim(site, head, -1, kNeighbourBias);
      if (head % 4 == 1) aim(site, head, site.place == Place::encoder ? 1 : -2, kNeighbourBias);
    }
  }

  // Returns the matrix that reads the previous token out of an encoder state; if the model cannot
  // put it there, the token itself has to do.
  Tensor note_previous_token() {
    const Site site{Place::encoder, 0};
    if (!can_aim(site)) return at::eye(options_.d_model);
    const Heads heads(options_, site);
    for (int64_t head = 0; head < heads.count; ++head) aim(site, head, -1, kPreviousTokenBias);
    const Tensor turn = random_orthogonal(options_.d_model, options_.d_model);
    const Tensor values = random_orthogonal(heads.value_width, options_.d_model);
    weight(site, "query_key_value.weight").slice(0, 2 * heads.key_width).copy_(values);
    weight(site, "output.weight").copy_(kPreviousTokenWeight * turn.mm(values.t()));
    return turn.t() / kPreviousTokenWeight;
  }

  void copy_source(Site site, const Tensor& read_previous) {
    const Heads heads(options_, site);
    const Tensor queries = random_orthogonal(heads.key_width, options_.d_model);
    const Tensor values = random_orthogonal(heads.value_width, options_.d_model);
    weight(site, "query.weight").copy_(queries);
    weight(site, "key_value.weight").copy_(at::cat({queries.mm(read_previous), values}));
    weight(site, "output.weight").copy_(values.t());
  }

 private:
  bool can_aim(Site site) const {
    return options_.positions == Positions::rotary && options_.biases &&
           mechanism_at(options_, site) == Mechanism::standard;
  }

  // Under RoPE, biases of the query and the key that differ by the angles of `offset` meet there.
  void aim(Site site, int64_t head, int offset, double strength) {
    const int64_t width = options_.key_width();
    const auto cos_sin = rope_table(2, width)[1].chunk(2);
    const Tensor angles = at::atan2(cos_sin[1], cos_sin[0]);
    // A slow angle hardly tells neighbours apart.
    const Tensor size = strength * angles.pow(0.25) * (angles > 0.15);
    const Tensor& bias = weight(site, "query_key_value.bias");
    bias.narrow(0, head * width, width)
        .copy_(at::cat({size * (offset * angles).cos(), size * (offset * angles).sin()}));
    bias.narrow(0, Heads(options_, site).key_width + (head * width), width / 2).copy_(size);
  }

  const Tensor& weight(Site site, std::string_view name) const {
    return weights_.at(fmt::format("{}.{}.{}_attention.{}",
                                   site.place == Place::encoder ? "encoder" : "decoder", site.layer,
                                   site.place == Place::cross ? "cross" : "self", name));
  }

  const ModelOptions& options_;
  NamedTensors& weights_;
};

}  // namespace

NamedTensors lexical_start(const ModelOptions& options, const TrainingData& data) {
  const Vocabularies vocabularies = data.tokenizers.vocabularies();
  const LexicalEmbeddings embeddings =
      lexical_embeddings(data.train, vocabularies, data.tokenizers.is_joint(), options.d_model);
  const WeightSource at_random = random_weights();
  NamedTensors weights;
  for (const ParameterSpec& spec : Transformer::list_parameters(options, vocabularies)) {
    Tensor& values = weights[spec.name];
    if (spec.role == Role::embedding) {
      values = spec.name.starts_with("encoder.") ? embeddings.source : embeddings.target;
    } else {
      values = std::get<Tensor>(at_random(spec));
      if (spec.name.ends_with("attention.output.weight") || spec.name.ends_with("outer.weight"))
        values *= kBranchScale;
    }
  }

  AttentionStart attention(options, weights);
  const Tensor read_previous = attention.note_previous_token();
  for (int layer = 1; layer < options.encoder_layers; ++layer)
    attention.look_at_neighbours({Place::encoder, layer});
  for (int layer = 0; layer < options.decoder_layers; ++layer) {
    attention.look_at_neighbours({Place::decoder, layer});
    attention.copy_source({Place::cross, layer}, read_previous);
  }
  return weights;
}

}  // namespace tolk
