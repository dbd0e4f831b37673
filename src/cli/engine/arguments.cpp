#include "cli/engine/arguments.h"

#include "cli/program.h"
#include "cli/request_arguments.h"

namespace tolk::cli {

void add_runtime_options(CLI::App& command, RuntimeOptions& runtime) {
  command.add_option("--device", runtime.device, "cpu (the default), cuda or cuda:N");
  command
      .add_option("--threads", runtime.threads, "CPU threads; by default one for each usable core")
      ->check(CLI::Range(1, 1024));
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
