#pragma once

#include <map>

#include "config/options.h"
#include "text/languages.h"
#include "text/tokenizers.h"

// A model folder, but for its weights; this much needs no LibTorch. See docs/files.md.
namespace tolk {

constexpr int kFormatVersion = 4;

// In int8, the tensor of a matrix's name with this after it has the scales of its rows.
constexpr const char* kScaleSuffix = ".scale";

struct ModelFolder {
  Path path;
  ModelConfig config;
  Tokenizers tokenizers;

  Path weights_file() const { return path / "model.safetensors"; }
  int64_t count_parameters() const;
  // By target language; see ModelConfig::prompts.
  std::map<std::string, std::string> prompts() const;
  bool has_several_targets() const;
  // As far as both its languages and these are known.
  bool may_translate(const Languages& languages) const;
  // Takes the code of that language, and its prompt or tag, if the model has one for it.
  bool turn_to(const std::string& language);
};

// Those of ModelConfig::language_pairs.
std::vector<Languages> language_pairs(const ModelConfig& config);
// Borrowed subwords may have more language tags than these.
std::vector<std::string> trained_tags(const ModelConfig& config, const Tokenizers& tokenizers);

// `path` is a model folder, or a run folder, which stands for its best model.
ModelFolder open_model_folder(const Path& path);

// Call it after the weights are written: config.yaml comes last, and marks the folder as whole.
void write_description(ModelFolder folder);

}  // namespace tolk
