# libFuzzer and AddressSanitizer come with Clang.
channels: [conda-forge]
dependencies:
  - clangxx=22.1
  - compiler-rt=22.1
