#include "cli/engine/request_arguments.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "config/config.h"
#include "config/presets.h"

namespace tolk::cli {
namespace {

Settings read_config(const Path& file) {
  try {
    return read_settings(file);
  } catch (const InputError& error) {
    if (file.extension() == ".yaml" || file.extension() == ".yml") throw;
    refuse("{}; if this is a corpus, put --corpus before it", error.what());
  }
}

}  // namespace

Languages parse_languages(const std::string& pair) {
  const char separator = pair.find(',') != std::string::npos ? ',' : '-';
  const size_t at = pair.find(separator);
  if (std::ranges::count(pair, separator) != 1 || at == 0 || at + 1 == pair.size()) {
    refuse("--langs takes two language codes, as in --langs en,de, not '{}'", pair);
  }
  return {pair.substr(0, at), pair.substr(at + 1)};
}

CLI::Option* add_shorthand(CLI::App& command, const std::string& flag, const std::string& key,
                           Settings& settings) {
  Config defaults;
  const std::vector<Field> fields = fields_of(defaults);
  const auto store = [key, &settings](const std::string& value) {
    settings.push_back(from_command_line(key, value));
  };
  const std::string& meaning = std::ranges::find(fields, key, &Field::key)->meaning;
  return command.add_option_function<std::string>(flag, store,
                                                  fmt::format("{} ({})", meaning, key));
}

void RequestArguments::add_corpus_to(CLI::App& command) {
  command.add_option("CONFIG", words, "A YAML file or a preset's name, then any key.path=value");
  CLI::Option* source = add_shorthand(command, "--src", "data.train.src", shorthands);
  CLI::Option* target = add_shorthand(command, "--tgt", "data.train.tgt", shorthands);
  command
      .add_option("--corpus", corpora,
                  "A TSV, CSV, TMX, XLIFF, PO or JSON Lines file, or a zip of two text files; may "
                  "be repeated")
      ->allow_extra_args(false)
      ->excludes(source, target);
  command.add_option("--langs", languages, "Source and target language, as in en,de");
  add_shorthand(command, "--columns", "data.train.columns", of_each_corpus);
  add_shorthand(command, "--format", "data.train.format", of_each_corpus);
  add_shorthand(command, "--quotes", "data.train.quotes", of_each_corpus);
  add_shorthand(command, "--encoding", "data.encoding", shorthands);
}

void RequestArguments::add_to(CLI::App& command) {
  add_corpus_to(command);
  CLI::Option* config = command.get_option("CONFIG");
  config->description(config->get_description() +
                      ". With neither, tolk sizes the model to the corpus and the time");
  add_shorthand(command, "--init", "training.init", shorthands);
  add_shorthand(command, "--tokenizer", "tokenizer.from", shorthands);
  add_shorthand(command, "--to", "decoding.target_language", shorthands);
}

Request RequestArguments::request() const {
  std::span<const std::string> overrides = words;
  Settings settings;
  const auto append = [&](const Settings& more) {
    settings.insert(settings.end(), more.begin(), more.end());
  };
  const bool automatic =
      words.empty() || (words[0].find('=') != std::string::npos && !fs::exists(words[0]));
  if (!automatic) {
    append(read_config(find_config(words[0])));
    overrides = overrides.subspan(1);
  }
  // The command line's corpus replaces the file's, in whichever form either has it.
  if (!corpora.empty()) {
    append({from_command_line("data.train.src", ""), from_command_line("data.train.tgt", "")});
  } else if (std::ranges::count(shorthands, "data.train.src", &Setting::key) > 0) {
    append({from_command_line("data.train.file", "")});
  }
  for (const std::string& word : overrides) append({parse_override(word)});
  append(shorthands);
  append(of_each_corpus);
  if (!languages.empty()) {
    const auto [source, target] = parse_languages(languages);
    append(
        {from_command_line("data.src_lang", source), from_command_line("data.tgt_lang", target)});
  }
  for (size_t i = 0; i < corpora.size(); ++i) {
    const std::string section = i == 0 ? "data.train" : fmt::format("data.corpora.{}", i + 1);
    append({from_command_line(section + ".file", corpora[i])});
    for (const Setting& setting : of_each_corpus) {
      const std::string name = setting.key.substr(setting.key.rfind('.'));
      append({from_command_line(section + name, setting.value)});
    }
  }
  return Request(std::move(settings), automatic);
}

}  // namespace tolk::cli
