# What scripts/wheel builds with. The compiler is old enough for the C++ library of the systems that
# the wheel runs on, since PyTorch loads that one first. The libraries go into the wheel.
channels: [conda-forge]
dependencies:
  - python=3.12
  - gxx_linux-64=12
  - sysroot_linux-64=2.28
  - libsentencepiece=0.2.1
  - libprotobuf=7.35
  - yaml-cpp=0.8
  - spdlog=1.17
  - cli11=2.7
  - nlohmann_json=3.12
  - libutf8proc=2.11
  - libiconv=1.18
  - icu=75  # later builds of its regular expressions need a newer C++ library
  - cpp-httplib=0.43
  - zlib=1.3
  - libcurl=8
  - libarchive=3.*=lgpl*
  - expat=2
  - libxml2-devel=2.15
  - openssl=3
  - libhwy=1.4
  - cmake=4
  - ninja=1
  - pkg-config=0.29
  - ccache=4
  - patchelf
  - nanobind=2
  - scikit-build-core
  - pip
  - pip:
      - auditwheel==6.*
