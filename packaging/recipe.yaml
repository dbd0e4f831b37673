# The conda package; see docs/building.md. With TOLK_GIT_URL it builds that repository's HEAD, and
# otherwise this checkout as it stands.
context:
  git_url: ${{ env.get("TOLK_GIT_URL", default="") }}

package:
  name: tolk
  version: 0.1.0

source:
  - if: git_url
    then:
      git: ${{ git_url }}
    else:
      path: ..

build:
  script:
    # The prefix has an iconv.h of its own, which does not go with the C library's iconv.
    - >-
      cmake -S . -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_PREFIX_PATH=$PREFIX
      -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib -DIconv_IS_BUILT_IN=OFF
      -DTOLK_PYTHON_SITE=$SP_DIR -DPython_EXECUTABLE=$PYTHON
    - cmake --build conda-build --parallel $CPU_COUNT
    - cmake --install conda-build --strip

requirements:
  build:
    - cxx-compiler 2.0.*
    - cmake 4.*
    - ninja
    - pkg-config
  host:
    - libtorch 2.13.* cpu_mkl*
    - libsentencepiece 0.2.1.*
    - libprotobuf 7.35.*
    - yaml-cpp 0.8.*
    - spdlog 1.17.*
    - fmt
    - cli11 2.7.*
    - nlohmann_json 3.12.*
    - libutf8proc 2.11.*
    - libiconv 1.18.*
    - icu 78.*
    - cpp-httplib 0.43.*
    - zlib 1.3.*
    - libcurl 8.*
    - libarchive 3.*
    - expat 2.*
    - libxml2-devel 2.15.*
    - mpich 5.*
    - openssl 3.*
    - libhwy 1.4.*
    - python 3.12.*
    - nanobind 2.*
  run:
    - python
    - libtorch 2.13.* cpu_mkl*  # or the solver would prefer the CUDA build
    # cxx-compiler does not ask for its run-time libraries.
    - libgcc >=15
    - libstdcxx >=15

tests:
  - script:
      - tolk train sample --out run training.max_steps=150
      - tolk translate run -i $PREFIX/share/tolk/data/sample/test.en -o test.out
      - tolk score $PREFIX/share/tolk/data/sample/test.de -i test.out
      - python -c "import tolk; assert tolk.Translator('run').translate('The dog sleeps.')"
      - python -c "import tolk; tolk.train('sample', out='second', time='5s')"

about:
  summary: Trains the Transformer for translation, translates, and scores translations
  license: MIT
  license_file: LICENSE
