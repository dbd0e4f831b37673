# What runs of quickstart with ReLU layers and random starting weights resume with.
extends: multi30k-en-de-v1.yaml
tokenizer:
  vocab_size: 3000
model:
  encoder_layers: 3
  decoder_layers: 2
  dropout: 0
training:
  batch_tokens: 1536
  warmup_steps: 100
  max_steps: 1350
  valid_steps: 675
