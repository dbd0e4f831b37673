# Multi30k English-German in three minutes on two cores. It is shallow, to read more in that time.
extends: multi30k-en-de.yaml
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
