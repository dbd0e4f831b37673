#include "hub/model_folder.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/sha256.h"
#include "config/config.h"

namespace tolk {
namespace {

constexpr const char* kConfigFile = "config.yaml";
constexpr const char* kTokenizerFile = "tokenizer.model";

ModelConfig read_model_config(const Path& file) {
  const Settings settings = read_settings(file);
  const auto version = std::ranges::find(settings, "format_version", &Setting::key);
  if (version == settings.end()) {
    refuse(
        "{}: has no format_version, so this is no model. A run has one after its first checkpoint",
        file);
  }
  // The version first: a newer format is likely to have keys that are unknown here.
  ModelConfig config;
  apply_settings({*version}, fields_of(config));
  if (config.format_version > kFormatVersion) {
    refuse("{}: format_version {} is newer than the {} that this tolk reads; upgrade tolk",
           version->origin, config.format_version, kFormatVersion);
  }
  apply_settings(settings, fields_of(config));
  check_model(config.model, settings);
  return config;
}

}  // namespace

ModelFolder open_model_folder(const Path& path) {
  const Path folder = fs::exists(path / "model" / kConfigFile) ? path / "model" : path;
  if (!fs::exists(folder / kConfigFile)) {
    refuse("{}: not found, so {} is neither a model nor a run folder", folder / kConfigFile, path);
  }
  ModelConfig config = read_model_config(folder / kConfigFile);
  if (sha256(read_file(folder / kTokenizerFile)) != config.tokenizer_sha256) {
    refuse(
        "{}: damaged, or from another model; restore the one that these weights were trained with",
        folder / kTokenizerFile);
  }
  return {folder, std::move(config), Tokenizer::load(folder / kTokenizerFile)};
}

void write_description(ModelFolder folder) {
  folder.config.format_version = kFormatVersion;
  folder.config.tokenizer_sha256 = sha256(folder.tokenizer.serialized());
  write_file(folder.path / kTokenizerFile, folder.tokenizer.serialized());
  write_file(folder.path / kConfigFile, to_yaml(folder.config));
}

}  // namespace tolk
