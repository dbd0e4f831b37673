# What folders of the attention sweep with two epochs for each run go on with.
base:
  extends: ../../v1/multi30k-en-de-v1.yaml
  seeds: [1, 2]
  tokenizer: {vocab_size: 2500}
  model: {encoder_layers: 2, decoder_layers: 4, d_model: 96, d_ff: 192, window: 3}
  training: {batch_tokens: 1280, max_steps: 900, warmup_steps: 80, valid_steps: 900}
seeds: [1]
variants:
  one-head: {model.heads: 1}
  window: {model.encoder_attention: window, model.decoder_attention: window}
  local-global: {model.encoder_attention: local_global, model.decoder_attention: local_global}
  routed: {model.encoder_attention: routed, model.decoder_attention: routed}
  latent: {model.encoder_attention: latent, model.decoder_attention: latent}
  delta: {model.decoder_attention: delta}
  delta-latent: {model.decoder_attention: [delta, delta, delta, latent]}
