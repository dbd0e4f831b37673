# The paper's base model, for WMT14 English-French. BPE stands in for its word pieces.
extends: wmt14-en-de-base.yaml
data: {dataset: wmt14-en-fr, tgt_lang: fr}
tokenizer:
  vocab_size: 32000
