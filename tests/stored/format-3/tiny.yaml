# run/ was made by the first tolk that wrote format 3, which also gave translations.de, and then
# continued.jsonl on training to step 310. Only the paths were edited.
data:
  train: {src: train.en, tgt: train.de}
  hold_out: 5
tokenizer: {vocab_size: 400}
model: {encoder_layers: 2, decoder_layers: 2, d_model: 12, d_ff: 12, heads: 3, dropout: 0,
        activation: swish, output_bias: true, window: 2, pruned_heads: cross.0.1,
        encoder_attention: [local_global, routed], decoder_attention: [delta, latent]}
training: {batch_tokens: 256, max_steps: 300, warmup_steps: 30, learning_rate: 0.02, log_steps: 50}
decoding: {max_extra_tokens: 5}
