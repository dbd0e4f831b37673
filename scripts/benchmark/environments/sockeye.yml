# What Sockeye needs for training. The benchmark adds Sockeye itself, without its pins.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch=2.13.*=cpu_mkl*
  - numpy=2
  - gperftools=2.18
  - pip
  - pip:
      - pyyaml==6.*
      - sacrebleu==2.6.*
      - sentencepiece==0.2.2
