# What tolk is built with. The scripts install it into .deps/tolk.
channels: [conda-forge]
dependencies:
  - libtorch=2.13.*=cpu_mkl*
  - libsentencepiece=0.2.1
  - libprotobuf=7.35
  - yaml-cpp=0.8
  - spdlog=1.17
  - cli11=2.7
  - nlohmann_json=3.12
  - libutf8proc=2.11
  - libiconv=1.18
  - icu=78
  - cpp-httplib=0.43
  - onednn=3.13  # only to compare with, in a benchmark
  - zlib=1.3
  - libcurl=8
  - libarchive=3
  - expat=2
  - libxml2-devel=2.15
  - mpich=5
  - openssl=3
  - libhwy=1.4
  - catch2=3.16
  - cxx-compiler=2.0
  - cmake=4
  - ninja=1
  - pkg-config=0.29
  - ccache=4
