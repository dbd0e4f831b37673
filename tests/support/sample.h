#pragma once

#include "support/files.h"
#include "text/lines.h"
#include "text/tokenizer.h"

namespace tolk::test {

inline std::vector<std::string> sample_lines(const std::string& name) {
  return read_aligned({source_file("data/sample") / name}).front();
}

inline Tokenizer learn_tokenizer(const std::vector<std::string>& lines,
                                 const TokenizerOptions& options) {
  return Tokenizer::learn(std::vector<std::string_view>(lines.begin(), lines.end()), options);
}

inline const Tokenizer& sample_tokenizer() {
  static const Tokenizer tokenizer = learn_tokenizer(sample_lines("valid.de"), {.vocab_size = 400});
  return tokenizer;
}

}  // namespace tolk::test
