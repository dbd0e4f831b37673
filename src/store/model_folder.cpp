#include "store/model_folder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/error.h"
#include "base/files.h"
#include "config/config.h"
#include "store/run_files.h"
#include "store/safetensors_header.h"
#include "store/tokenizer_files.h"
#include "text/language_tags.h"

namespace tolk {
namespace {

constexpr const char* kConfigFile = "config.yaml";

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

int64_t ModelFolder::count_parameters() const {
  int64_t count = 0;
  for (const TensorEntry& entry : SafetensorsFile(weights_file()).header.entries) {
    if (entry.name.ends_with(kScaleSuffix)) continue;
    count += std::reduce(entry.shape.begin(), entry.shape.end(), int64_t{1}, std::multiplies());
  }
  return count;
}

std::map<std::string, std::string> ModelFolder::prompts() const {
  std::map<std::string, std::string> all;
  for (const auto part : config.prompts | std::views::split('|')) {
    const std::string entry(part.begin(), part.end());
    const size_t equals = entry.find('=');
    all[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return all;
}

bool ModelFolder::turn_to(const std::string& language) {
  for (const auto& [code, prompt] : prompts()) {
    if (any_language_match(language, code) == 0) continue;
    config.tgt_lang = code;
    config.model.prompt = prompt;
    return true;
  }
  const std::string tag = find_language_tag(tokenizers.source(), language);
  if (std::ranges::count(trained_tags(config, tokenizers), tag) == 0) return false;
  config.tgt_lang = config.decoding.target_language = language_of_tag(tag);
  return true;
}

bool ModelFolder::has_several_targets() const {
  return !config.prompts.empty() || !trained_tags(config, tokenizers).empty();
}

bool ModelFolder::may_translate(const Languages& languages) const {
  ModelFolder turned = *this;
  turned.turn_to(languages.target);
  std::vector<Languages> pairs = language_pairs(config);
  if (pairs.empty()) pairs.push_back({config.src_lang, turned.config.tgt_lang});
  const auto may_be = [](const std::string& asked, const std::string& own) {
    return asked.empty() || own.empty() || any_language_match(asked, own) > 0;
  };
  return std::ranges::any_of(pairs, [&](const Languages& pair) {
    return may_be(languages.source, pair.source) && may_be(languages.target, pair.target);
  });
}

std::vector<Languages> language_pairs(const ModelConfig& config) {
  std::vector<Languages> pairs;
  for (const std::string& pair : split_list(config.language_pairs)) {
    const size_t arrow = pair.find('>');
    pairs.push_back({pair.substr(0, arrow), pair.substr(arrow + 1)});
  }
  return pairs;
}

std::vector<std::string> trained_tags(const ModelConfig& config, const Tokenizers& tokenizers) {
  const Tokenizer& source = tokenizers.source();
  std::vector<std::string> tags(source.language_tags().begin(), source.language_tags().end());
  std::vector<Languages> pairs = language_pairs(config);
  if (pairs.empty() && tokenizers.files().target_vocabulary) return tags;  // as imported
  if (pairs.empty()) pairs.push_back({config.src_lang, config.tgt_lang});
  std::erase_if(tags, [&](const std::string& tag) {
    return std::ranges::none_of(pairs, [&](const Languages& pair) {
      return find_language_tag(source, pair.target) == tag;
    });
  });
  return tags;
}

ModelFolder open_model_folder(const Path& path) {
  const Path of_run = RunFiles(path).model();
  const Path folder = fs::exists(of_run / kConfigFile) ? of_run : path;
  if (!fs::exists(folder / kConfigFile)) {
    refuse("{}: not found, so {} is neither a model nor a run folder", folder / kConfigFile, path);
  }
  ModelConfig config = read_model_config(folder / kConfigFile);
  TokenizerFiles files = read_tokenizer_files(folder);
  if (files.sha256() != config.tokenizer_sha256) {
    const FilesByName named = by_name(files);
    refuse("{}: damaged, or from another model; restore what these weights were trained with",
           folder / fmt::format("{}", fmt::join(named | std::views::keys, " or ")));
  }
  Tokenizers tokenizers(std::move(files));
  if (config.model.shares_inputs() && tokenizers.source().size() != tokenizers.target().size()) {
    refuse("{}: ties the embeddings of two vocabularies", folder / kConfigFile);
  }
  return {folder, std::move(config), std::move(tokenizers)};
}

void write_description(ModelFolder folder) {
  folder.config.format_version = kFormatVersion;
  folder.config.tokenizer_sha256 = folder.tokenizers.files().sha256();
  write_tokenizer_files(folder.tokenizers.files(), folder.path);
  write_file_if_changed(folder.path / kConfigFile, to_yaml(folder.config));
}

}  // namespace tolk
