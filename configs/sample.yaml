# The synthetic corpus in data/sample, for when no data can be downloaded.
extends: quickstart.yaml
data:
  dataset: ""
  train: {src: ../data/sample/train.en, tgt: ../data/sample/train.de}
  valid: {src: ../data/sample/valid.en, tgt: ../data/sample/valid.de}
tokenizer:
  vocab_size: 1200
model:
  dropout: 0.1
training:
  softmax_share: 1
  max_steps: 500
