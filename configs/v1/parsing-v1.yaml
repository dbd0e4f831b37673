# What runs of parsing with XX for each word, and a search with no grammar, resume with.
data: {hold_out: 30, max_tokens: 400, max_ratio: 30}
tokenizer:
  vocab_size: 2500
model:
  encoder_layers: 4
  decoder_layers: 4
  d_model: 96
  d_ff: 192
  heads: 4
  dropout: 0.1
  norm: pre
  positions: rotary
training:
  optimizer: muon
  learning_rate: 0.006
  weight_decay: 0.2
  schedule: linear
  warmup_steps: 100
  batch_tokens: 2048
  max_steps: 1400
  checkpoint_steps: 500
  valid_steps: 1400
decoding:
  beam: 21
  length_penalty: 0.3
  max_extra_tokens: 300
  max_source_tokens: 400
  split_sentences: false
