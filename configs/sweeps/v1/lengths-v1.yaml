# What folders of the lengths sweep with 2+2 layers of width 96 go on with.
base:
  extends: ../../v1/multi30k-en-de-v1.yaml
  data: {max_tokens: 16}
  tokenizer: {vocab_size: 2500}
  model: {encoder_layers: 2, decoder_layers: 2, d_model: 96, d_ff: 192}
  training: {batch_tokens: 1024, max_steps: 700, warmup_steps: 80, valid_steps: 700}
seeds: [1, 2]
length_buckets: [9, 12, 15, 19]
variants:
  learned: {model.positions: learned}
  rotary: {model.positions: rotary}
