#include "cli/engine/arguments.h"

#include "base/error.h"
#include "base/log.h"
#include "cli/engine/request_arguments.h"
#include "cli/program.h"
#include "text/lines.h"

namespace tolk::cli {

void TranslatorArguments::add_model(CLI::App& command) {
  command.add_option("MODEL", model, "A model or run folder")->required();
  add_shorthand(command, "--to", "decoding.target_language", setup.overrides);
  add_encoding_option(command, setup.encoding);
  add_runtime_options(command, setup.runtime);
  command.add_option("--precision", setup.precision, "On a GPU: fp16 (the default), bf16 or fp32");
}

void TranslatorArguments::add_search(CLI::App& command) {
  command.add_option("OVERRIDES", overrides, "decoding.key=value, in place of the model's own");
  for (const std::string name : {"beam", "length_penalty", "batch_size", "no_repeat_ngram",
                                 "mbr_samples", "temperature", "seed"}) {
    std::string flag = "--" + name;
    std::ranges::replace(flag, '_', '-');
    add_shorthand(command, flag, "decoding." + name, setup.overrides);
  }
  command.add_flag_callback(
      "--shortlist",
      [this] { setup.overrides.push_back(from_command_line("decoding.shortlist", "true")); },
      "Choose only from the subwords that training saw with the source's: faster with a large "
      "vocabulary, and nearly as good");
}

void TranslatorArguments::add_engine(CLI::App& command) {
  command.add_flag("--int8", setup.int8,
                   "Quantise the weights to int8, on a CPU: faster, and nearly as good");
  command
      .add_option("--ensemble", others, "A further model with the same subwords; may be repeated")
      ->allow_extra_args(false);
}

void TranslatorArguments::add_all(CLI::App& command) {
  add_model(command);
  add_search(command);
  add_engine(command);
  command.add_option(
      "--glossary", setup.glossary,
      "A TSV, CSV or TBX file of source terms and the target terms that must then appear");
  command.add_flag_callback(
      "--no-protect",
      [this] { setup.overrides.push_back(from_command_line("decoding.protect", "false")); },
      "Let the model read placeholders, URLs, emoji and capitals as they are");
}

TextTranslator TranslatorArguments::load() const {
  TranslatorSetup whole = setup;
  whole.models = {model};
  whole.models.insert(whole.models.end(), others.begin(), others.end());
  for (const std::string& text : overrides) whole.overrides.push_back(parse_override(text));
  return load_translator(whole);
}

TextTranslator TranslatorArguments::load_for_test_set() const {
  TranslatorArguments whole_lines = *this;
  whole_lines.overrides.emplace_back("decoding.split_sentences=false");
  return whole_lines.load();
}

void TestSetArguments::add_to(CLI::App& command) {
  command.add_option("--src", source, "Text to translate")->required();
  command.add_option("--ref", reference, "Its reference translation")->required();
}

void TestSetArguments::add_optional_to(CLI::App& command, const std::string& purpose) {
  CLI::Option* first = command.add_option("--src", source, purpose);
  first->needs(command.add_option("--ref", reference, "Its reference translation")->needs(first));
}

std::vector<std::vector<std::string>> TestSetArguments::read(const std::string& encoding) const {
  auto files = read_aligned({source, reference}, encoding);
  if (files[0].empty()) refuse("{}: there are no lines to translate", source);
  return files;
}

std::vector<std::string> translate_test_set(const TextTranslator& translator,
                                            const std::vector<std::string>& sources, bool markup) {
  std::vector<Segment> segments;
  segments.reserve(sources.size());
  for (const std::string& line : sources) {
    Segment& segment = segments.emplace_back(line, std::ssize(segments) + 1);
    if (markup) segment.take_markup();
  }
  std::vector<std::string> hypotheses;
  size_t capped = 0;
  for (const SegmentResult& result : translator.translate(segments, {})) {
    const Translation& best = result.translations.front();
    capped += best.has(Warning::capped) ? 1 : 0;
    hypotheses.push_back(markup ? best.write(escape_markup) : best.text);
  }
  if (capped > 0)
    warn_of_length_cap(fmt::format("{} of the {} translations", capped, sources.size()),
                       translator);
  return hypotheses;
}

void warn_of_length_cap(const std::string& which, const TextTranslator& translator) {
  const DecodingOptions& options = translator.config().decoding;
  if (options.max_output_tokens > 0) {
    return log::warn("{} reached the length cap, decoding.max_output_tokens", which);
  }
  log::warn(
      "{} reached the length cap, and may be cut short; decoding.max_extra_tokens={} raises it",
      which, options.max_extra_tokens + 100);
}

CLI::Option* add_port_option(CLI::App& command, int& port) {
  return command.add_option("--port", port, "The port to listen on; 0 is any that is free")
      ->check(CLI::Range(0, 65'535))
      ->capture_default_str();
}

}  // namespace tolk::cli
