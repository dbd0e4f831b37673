# Multi30k English-German in ten minutes on two cores, by the automatic recipe. It has sinusoids in
# place of rotary positions, so that it exports to a model that transformers knows.
data: {dataset: multi30k, src_lang: en, tgt_lang: de}
tokenizer:
  vocab_size: 9000
  split_digits: true
model:
  encoder_layers: 4
  decoder_layers: 2
  d_model: 128
  d_ff: 256
  heads: 4
  activation: swish
  dropout: 0.1
  word_dropout: 0.1
  norm: pre
training:
  initialization: lexical
  softmax_share: 0.07
  copy_augmentation: 0.2
  optimizer: muon
  learning_rate: 0.009
  embedding_rate: 0.4
  weight_decay: 0.2
  schedule: linear
  warmup_steps: 300
  batch_tokens: 2048
  max_steps: 3600
  checkpoint_steps: 600
  valid_steps: 1200
decoding:
  beam: 4
  length_penalty: 1.25
