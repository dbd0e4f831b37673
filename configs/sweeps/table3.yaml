# Table 3 of the paper on Multi30k, by the paper's recipe: post-norm, Adam, its formula for the rate,
# and the average of the last checkpoints. A row changes the base by the factor that the paper's does.
# The last two are not in the paper.
base:
  extends: ../multi30k-en-de-paper.yaml
  seeds: [1, 2, 3]
  model: {encoder_layers: 3, decoder_layers: 3, d_ff: 512, heads: 8}
  # Only the last step is validated, since the validation set is also the test set.
  training: {learning_rate: 0, warmup_steps: 1000, max_steps: 6000, valid_steps: 6000}
seeds: [1]
variants:
  A-heads-1: {model.heads: 1, seeds: [1, 2, 3]}
  A-heads-4: {model.heads: 4}
  A-heads-16: {model.heads: 16}
  A-heads-32: {model.heads: 32}
  B-d_k-4: {model.d_k: 4, model.d_v: 16}
  B-d_k-8: {model.d_k: 8, model.d_v: 16}
  C-layers-1: {model.encoder_layers: 1, model.decoder_layers: 1}
  C-layers-2: {model.encoder_layers: 2, model.decoder_layers: 2}
  C-layers-4: {model.encoder_layers: 4, model.decoder_layers: 4}
  C-d_model-64: {model.d_model: 64}
  C-d_model-256: {model.d_model: 256}
  C-d_ff-256: {model.d_ff: 256}
  C-d_ff-1024: {model.d_ff: 1024}
  D-dropout-0: {model.dropout: 0}
  D-dropout-0.2: {model.dropout: 0.2}
  D-smoothing-0: {training.label_smoothing: 0}
  D-smoothing-0.2: {training.label_smoothing: 0.2}
  E-learned-positions: {model.positions: learned}
  no-scaling: {model.scale_scores: false}
  no-positions: {model.positions: none}
