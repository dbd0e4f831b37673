# The paper's big model, for WMT14 English-German.
extends: wmt14-en-de-base.yaml
model:
  d_model: 1024
  d_ff: 4096
  heads: 16
  dropout: 0.3
training:
  max_steps: 300000
  checkpoint_steps: 600  # the paper's 10 minutes, at its 1.0 s a step
  valid_steps: 3000
  average_checkpoints: 20
