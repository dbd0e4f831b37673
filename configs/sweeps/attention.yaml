# The attention mechanisms, on the base of table3.yaml. Latent attention brings rotary positions of
# its own, so all have those. The base has standard multi-head attention.
base:
  extends: ../multi30k-en-de-paper.yaml
  seeds: [1, 2, 3]
  model: {encoder_layers: 3, decoder_layers: 3, d_ff: 512, heads: 8, positions: rotary, window: 3}
  training: {learning_rate: 0, warmup_steps: 1000, max_steps: 6000, valid_steps: 6000}
seeds: [1, 2]
variants:
  window: {model.encoder_attention: window, model.decoder_attention: window}
  local-global: {model.encoder_attention: local_global, model.decoder_attention: local_global}
  routed: {model: {encoder_attention: routed, decoder_attention: routed, routed_heads: 3}}
  latent: {model.encoder_attention: latent, model.decoder_attention: latent}
  delta: {model.decoder_attention: delta}
  delta-latent: {model.decoder_attention: [delta, delta, latent]}
