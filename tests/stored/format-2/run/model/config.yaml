format_version: 2
src_lang: "en"
tgt_lang: "de"
tokenizer_sha256: "aec8b9ab3d6ec514a8ba01cee19cb28af3d44e2189ef1f9bb8a4e9c977bb573d"
model:
  encoder_layers: 1
  decoder_layers: 1
  d_model: 16
  d_ff: 16
  heads: 2
  d_k: 0
  d_v: 0
  dropout: 0
  word_dropout: 0
  norm: post
  positions: rotary
  max_positions: 1024
  tied_embeddings: target
decoding:
  beam: 4
  length_penalty: 0.6
  max_extra_tokens: 5
  max_source_tokens: 250
  batch_size: 64
