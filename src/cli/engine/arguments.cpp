#include "cli/engine/arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/program.h"

namespace tolk::cli {

void add_runtime_options(CLI::App& command, RuntimeOptions& runtime) {
  command.add_option("--device", runtime.device, "cpu (the default), cuda or cuda:N");
  command
      .add_option("--threads", runtime.threads, "CPU threads; by default one for each usable core")
      ->check(CLI::Range(1, 1024));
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

void TranslatorArguments::add_to(CLI::App& command) {
  command.add_option("MODEL", model, "A model or run folder")->required();
  command.add_option("OVERRIDES", overrides, "decoding.key=value, in place of the model's own");
  add_shorthand(command, "--beam", "decoding.beam", shorthands);
  add_shorthand(command, "--length-penalty", "decoding.length_penalty", shorthands);
  add_shorthand(command, "--batch-size", "decoding.batch_size", shorthands);
  add_encoding_option(command, encoding);
  add_runtime_options(command, runtime);
}

Translator TranslatorArguments::load() const {
  Settings settings = shorthands;
  for (const std::string& text : overrides) settings.push_back(parse_override(text));
  return Translator::load(model, settings, runtime);
}

}  // namespace tolk::cli
