# Constituency parsing as translation into brackets, section 6.3 of the paper, for a treebank of a
# few thousand sentences, which needs much dropout and few subwords. scripts/trees_to_pairs.py writes
# the pairs; name them with --src and --tgt.
data: {trees: true, hold_out: 30, max_tokens: 400, max_ratio: 30}
tokenizer:
  vocab_size: 2500
model:
  encoder_layers: 3
  decoder_layers: 3
  d_model: 128
  d_ff: 256
  heads: 4
  activation: swish
  dropout: 0.25
  word_dropout: 0.1
  norm: pre
  positions: rotary
training:
  initialization: lexical
  optimizer: muon
  learning_rate: 0.008
  embedding_rate: 0.4
  weight_decay: 0.2
  schedule: linear
  warmup_steps: 100
  batch_tokens: 2048
  max_steps: 3000
  checkpoint_steps: 500
  valid_steps: 3000
decoding:
  beam: 21
  length_penalty: 0.3
  max_extra_tokens: 300
  max_source_tokens: 400
