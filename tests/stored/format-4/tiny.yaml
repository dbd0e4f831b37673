# run/ was made by the first tolk that wrote format 4, which also gave translations.de, and then
# continued.jsonl on training to step 310. Only the paths were edited.
data:
  train: {src: train.en, tgt: train.de}
  hold_out: 5
tokenizer: {vocab_size: 400}
model: {encoder_layers: 1, decoder_layers: 1, d_model: 16, d_ff: 16, heads: 2, word_dropout: 0.05}
training: {batch_tokens: 256, micro_batch_tokens: 128, max_steps: 300, warmup_steps: 30,
           learning_rate: 0.02, log_steps: 50}
decoding: {max_extra_tokens: 5, max_length_ratio: 1.25, shortlist: true}
