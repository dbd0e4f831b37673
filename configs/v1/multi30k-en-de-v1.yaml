# What runs of multi30k-en-de with ReLU layers and random starting weights resume with. It is
# nearer to the paper, and so also the base of the sweep of lengths.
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
  norm: pre
training:
  optimizer: muon
  learning_rate: 0.008
  weight_decay: 0.2
  schedule: linear
  warmup_steps: 200
  batch_tokens: 2048
  max_steps: 1800
  checkpoint_steps: 300
  valid_steps: 600
decoding:
  beam: 4
  length_penalty: 1.25
