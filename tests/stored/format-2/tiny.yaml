# run/ was made by the last tolk that wrote format 2, which also gave translations.de, and then
# continued.jsonl on training to step 310. Only the paths were edited.
data:
  train: {src: train.en, tgt: train.de}
  hold_out: 5
tokenizer: {vocab_size: 400, joint: false}
model: {encoder_layers: 1, decoder_layers: 1, d_model: 16, d_ff: 16, heads: 2, dropout: 0, positions: rotary}
training: {batch_tokens: 256, max_steps: 300, warmup_steps: 30, learning_rate: 0.02, log_steps: 50}
decoding: {max_extra_tokens: 5}
