# The base model of "Attention Is All You Need", for WMT14 English-German.
data: {dataset: wmt14-en-de, src_lang: en, tgt_lang: de}
tokenizer:
  vocab_size: 37000
model:
  encoder_layers: 6
  decoder_layers: 6
  d_model: 512
  d_ff: 2048
  heads: 8
  dropout: 0.1
  norm: post
training:
  optimizer: adam
  schedule: inverse_sqrt
  warmup_steps: 4000
  label_smoothing: 0.1
  batch_tokens: 25000
  group_by_length: true
  max_steps: 100000
  checkpoint_steps: 1500  # the paper's 10 minutes, at its 0.4 s a step
  average_checkpoints: 5
decoding:
  beam: 4
  length_penalty: 0.6
  max_extra_tokens: 50
