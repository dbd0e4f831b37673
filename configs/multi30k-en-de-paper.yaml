# The paper's recipe, scaled down for Multi30k: post-norm, Adam, its schedule, and averaging.
data: {dataset: multi30k, src_lang: en, tgt_lang: de}
tokenizer:
  vocab_size: 4000
model:
  encoder_layers: 6
  decoder_layers: 6
  d_model: 128
  d_ff: 256
  heads: 4
  dropout: 0.1
  norm: post
training:
  optimizer: adam
  schedule: inverse_sqrt
  learning_rate: 0.002
  warmup_steps: 800
  batch_tokens: 2048
  max_steps: 3000
  checkpoint_steps: 100
  valid_steps: 1000
  average_checkpoints: 5
decoding:
  beam: 4
  length_penalty: 1.25
