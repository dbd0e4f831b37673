#pragma once

#include "support/files.h"
#include "text/learn_subwords.h"
#include "text/lines.h"
#include "text/tokenizers.h"

namespace tolk::test {

inline std::vector<std::string> sample_lines(const std::string& name) {
  return read_aligned({source_file("data/sample") / name}).front();
}

inline TokenizerFile learn_model(const std::vector<std::string>& lines,
                                 const TokenizerOptions& options) {
  return learn_subwords(std::vector<std::string_view>(lines.begin(), lines.end()), options);
}

inline const Tokenizers& sample_tokenizers() {
  static const Tokenizers tokenizers(
      {.target_model = learn_model(sample_lines("valid.de"), {.vocab_size = 400})});
  return tokenizers;
}

inline const Tokenizer& sample_tokenizer() { return sample_tokenizers().target(); }

}  // namespace tolk::test
