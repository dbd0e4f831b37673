#include "tolk/translator.h"

#include "base/error.h"
#include "text/unicode.h"
#include "translate/load.h"

namespace tolk {
namespace {

// InputError is not in the installed header.
auto with_standard_errors(const auto& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw std::invalid_argument(error.what());
  }
}

}  // namespace

struct Translator::Model {
  TextTranslator translator;
};

Translator::Translator(const std::string& model, const TranslatorOptions& options) {
  TranslatorSetup setup{
      .models = {model}, .runtime = {options.device, options.threads}, .int8 = options.int8};
  if (options.beam != 0)
    setup.overrides.push_back(
        {"decoding.beam", std::to_string(options.beam), "TranslatorOptions", {}});
  model_ =
      with_standard_errors([&] { return std::make_shared<const Model>(load_translator(setup)); });
}

std::string Translator::translate(const std::string& line) const {
  return translate_all({line}).front();
}

std::vector<std::string> Translator::translate_all(const std::vector<std::string>& lines) const {
  return with_standard_errors([&] {
    for (size_t i = 0; i < lines.size(); ++i) {
      if (!is_valid_utf8(lines[i])) refuse("line {} is not valid UTF-8", i + 1);
    }
    return model_->translator.translate(lines);
  });
}

std::string Translator::source_language() const { return model_->translator.config().src_lang; }
std::string Translator::target_language() const { return model_->translator.config().tgt_lang; }

}  // namespace tolk
