# What Eole needs for training. The benchmark adds Eole itself, without its other dependencies.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch=2.13.*=cpu_mkl*
  - numpy=2
  - gperftools=2.18
  - pip
  - pip:
      - configargparse==1.*
      - huggingface_hub==2.*
      - pydantic==2.*
      - pyonmttok==1.38.*
      - pyyaml==6.*
      - rich==15.*
      - sacrebleu==2.6.*
      - safetensors==0.8.*
      - sentencepiece==0.2.2
      - six==1.*
      - tokenizers==1.*
