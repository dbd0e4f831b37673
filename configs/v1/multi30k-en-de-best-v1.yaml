# What runs of multi30k-en-de-best with ReLU layers and random starting weights resume with.
extends: multi30k-en-de-v1.yaml
tokenizer:
  vocab_size: 5000
model:
  decoder_layers: 4
  d_ff: 384
  positions: rotary
  dropout: 0.15
  word_dropout: 0.1
training:
  learning_rate: 0.006
  weight_decay: 0.25
  batch_tokens: 3072
  micro_batch_tokens: 3072
  max_steps: 7000
  two_way_steps: 3500
  moving_average: 0.998
  checkpoint_steps: 500
  valid_steps: 500
decoding:
  beam: 5
