data:
  dataset: ""
  src_lang: "en"
  tgt_lang: "de"
  train:
    src: "../train.en"
    tgt: "../train.de"
  valid:
    src: ""
    tgt: ""
  hold_out: 5
  encoding: ""
  max_tokens: 250
  max_ratio: 9
tokenizer:
  vocab_size: 400
  type: bpe
  character_coverage: 0.9999
  sample_pairs: 500000
  sampling: 0
model:
  encoder_layers: 1
  decoder_layers: 1
  d_model: 16
  d_ff: 16
  heads: 2
  d_k: 0
  d_v: 0
  dropout: 0
  norm: post
  positions: sinusoidal
  max_positions: 1024
  tied_embeddings: all
training:
  max_steps: 300
  time: ""
  seed: 1
  batch_tokens: 256
  micro_batch_tokens: 0
  group_by_length: false
  label_smoothing: 0.1
  r_drop: 0
  optimizer: adam
  learning_rate: 0.02
  schedule: inverse_sqrt
  warmup_steps: 30
  adam_beta1: 0.9
  adam_beta2: 0.98
  adam_epsilon: 1.0e-09
  weight_decay: 0
  clip_norm: 0
  moving_average: 0
  precision: auto
  valid_steps: 0
  valid_sentences: 0
  patience: 0
  checkpoint_steps: 1000
  average_checkpoints: 1
  log_steps: 50
decoding:
  beam: 4
  length_penalty: 0.6
  max_extra_tokens: 5
  max_source_tokens: 250
  batch_size: 64
