# Multi30k English-German in three minutes on two cores, which is too short to overfit.
extends: multi30k-en-de.yaml
model:
  dropout: 0
  word_dropout: 0
training:
  learning_rate: 0.011
  batch_tokens: 1536
  warmup_steps: 140
  max_steps: 1400
  checkpoint_steps: 350
  valid_steps: 700
