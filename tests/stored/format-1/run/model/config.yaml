format_version: 1
src_lang: "en"
tgt_lang: "de"
tokenizer_sha256: "013cc9d991639a7127e399c89469c38317a386fc50358808e5ad7a63ebca3b0a"
model:
  encoder_layers: 1
  decoder_layers: 1
  d_model: 16
  d_ff: 16
  heads: 2
  d_k: 0
  d_v: 0
  dropout: 0
  norm: post
  positions: sinusoidal
  max_positions: 1024
  tied_embeddings: all
decoding:
  beam: 4
  length_penalty: 0.6
  max_extra_tokens: 5
  max_source_tokens: 250
  batch_size: 64
