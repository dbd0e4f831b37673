# The independent implementations that tolk is tested against, and the linters.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch=2.13.*=cpu_mkl*
  - clang-tools=22.1
  - clang-22=22.1  # clang-tidy needs its headers
  - shellcheck=0.11
  - gettext-tools=0.25
  - pip
  - pip:
      - sacrebleu==2.6.0
      - safetensors==0.8.*
      - sacremoses==0.2.*
      - transformers==5.27.*
      - ctranslate2==4.9.*
      - sentencepiece==0.2.*
      - tensorboard==2.*
      - libretranslatepy==2.*
      - html5lib==1.*
      - polib==1.*
      - srt==3.*
      - playwright==1.*  # drives the system's Chromium
      - nanobind==2.*  # clang-tidy needs its headers
      - pytest==9.*
      - ruff==0.15.*
      - mypy==1.19.*
