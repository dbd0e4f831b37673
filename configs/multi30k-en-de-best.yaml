# Multi30k English-German in an hour on two cores. At over 40 epochs the limit is overfitting, so
# most of what differs from its base is there to hold that off. R-Drop, subword sampling and a gated
# feed-forward layer gain nothing in this time. The moving average serves the validations on the
# way, as it adds nothing once the rate has fallen to zero.
extends: v1/multi30k-en-de-v1.yaml
tokenizer:
  vocab_size: 8000
model:
  decoder_layers: 3
  d_ff: 384
  activation: swish
  positions: rotary
  dropout: 0.2
  word_dropout: 0.1
training:
  initialization: lexical
  softmax_share: 0.15
  learning_rate: 0.006
  embedding_rate: 0.4
  weight_decay: 0.25
  batch_tokens: 3072
  micro_batch_tokens: 3072
  max_steps: 9000
  two_way_steps: 4500
  moving_average: 0.998
  checkpoint_steps: 1000
  valid_steps: 1000
decoding:
  beam: 5
