# The paper's big model, for WMT14 English-French. BPE stands in for its word pieces.
extends: wmt14-en-de-big.yaml
data:
  tgt_lang: fr
  train: {src: wmt14/train.en-fr.en, tgt: wmt14/train.en-fr.fr}
  valid: {tgt: wmt14/newstest2013.fr}
tokenizer:
  vocab_size: 32000
model:
  dropout: 0.1
