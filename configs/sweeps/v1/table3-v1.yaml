# What folders of the table3 sweep with two epochs for each run go on with.
base:
  extends: ../../v1/multi30k-en-de-v1.yaml
  seeds: [1, 2, 3]
  tokenizer: {vocab_size: 2500}
  model: {encoder_layers: 3, decoder_layers: 3, d_model: 96, d_ff: 384, heads: 8}
  training: {batch_tokens: 1280, max_steps: 900, warmup_steps: 80, valid_steps: 900}
seeds: [1]
variants:
  A-heads-1: {model.heads: 1}
  A-heads-4: {model.heads: 4}
  A-heads-16: {model.heads: 16}
  A-heads-32: {model.heads: 32}
  B-d_k-3: {model.d_k: 3, model.d_v: 12}
  B-d_k-6: {model.d_k: 6, model.d_v: 12}
  C-layers-1: {model.encoder_layers: 1, model.decoder_layers: 1}
  C-layers-2: {model.encoder_layers: 2, model.decoder_layers: 2}
  C-layers-4: {model.encoder_layers: 4, model.decoder_layers: 4}
  C-d_model-48: {model.d_model: 48}
  C-d_model-192: {model.d_model: 192}
  C-d_ff-192: {model.d_ff: 192}
  C-d_ff-768: {model.d_ff: 768}
  D-dropout-0: {model.dropout: 0}
  D-dropout-0.2: {model.dropout: 0.2}
  D-smoothing-0: {training.label_smoothing: 0}
  D-smoothing-0.2: {training.label_smoothing: 0.2}
  E-learned-positions: {model.positions: learned}
  no-scaling: {model.scale_scores: false}
  no-positions: {model.positions: none}
