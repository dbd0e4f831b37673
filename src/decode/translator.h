#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "config/settings.h"
#include "hub/runtime.h"
#include "text/tokenizers.h"

namespace tolk {

class Transformer;

struct Translation {
  std::string text;
  double score = 0;  // the search's score, summed over the parts of a long line
};

// Raw text to raw text, one line for each line.
class Translator {
 public:
  Translator(std::shared_ptr<const Transformer> model, Tokenizers tokenizers, ModelConfig config);

  // `overrides` change the decoding options that are stored with the model.
  static Translator load(const Path& model, const Settings& overrides,
                         const RuntimeOptions& runtime);

  // A blank line gives an empty one, and a line without letters or digits is copied.
  std::vector<Translation> translate(std::span<const std::string> lines) const;

  const ModelConfig& config() const { return config_; }

 private:
  std::vector<Tokens> cut_to_length(const Tokens& tokens) const;

  std::shared_ptr<const Transformer> model_;
  Tokenizers tokenizers_;
  ModelConfig config_;
};

}  // namespace tolk
