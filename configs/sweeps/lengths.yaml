# What carries over to longer sentences: trained on pairs of at most 16 subwords a side, which is
# about 12 English words, and tested on all lengths. The base has sinusoids. Starting weights are
# random, as the lexical ones would favour rotary positions.
base:
  extends: ../v1/multi30k-en-de-v1.yaml
  data: {max_tokens: 16}
  tokenizer: {vocab_size: 2500}
  model: {encoder_layers: 3, decoder_layers: 2}
  training:
    batch_tokens: 1536
    max_steps: 1200
    warmup_steps: 100
    checkpoint_steps: 1200
    valid_steps: 1200
    valid_sentences: 50
seeds: [1, 2, 3]
length_buckets: [9, 12, 15, 19]
variants:
  learned: {model.positions: learned}
  rotary: {model.positions: rotary}
  relative: {model.positions: relative}
  alibi: {model.positions: alibi}
  joined: {training.join_pairs: 0.3}
  rotary-joined: {model.positions: rotary, training.join_pairs: 0.3}
  rotary-joined-0.5: {model.positions: rotary, training.join_pairs: 0.5}
  relative-joined: {model.positions: relative, training.join_pairs: 0.3}
  alibi-joined: {model.positions: alibi, training.join_pairs: 0.3}
  rotary-all-lengths: {model.positions: rotary, data.max_tokens: 250}
  relative-all-lengths: {model.positions: relative, data.max_tokens: 250}
