#include "tolk/translator.h"

#include <ATen/Parallel.h>

#include "base/error.h"
#include "corpus/readers/terms.h"
#include "ops/own_threads.h"
#include "text/lines.h"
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

void check_utf8(const std::string& text, std::string_view what, size_t index) {
  if (!is_valid_utf8(text)) refuse("{} {} is not valid UTF-8", what, index + 1);
}

std::vector<Segment> segments_of(const std::vector<std::string>& lines,
                                 const Translator::Request& request) {
  const std::vector<std::string>& prefixes = request.prefixes;
  if (!prefixes.empty() && prefixes.size() != lines.size()) {
    refuse("there are {} lines but {} prefixes; give one for each", lines.size(), prefixes.size());
  }
  std::vector<Segment> segments;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].size() > kMaxLineBytes) {
      refuse("line {} is longer than {} bytes; split it into paragraphs", i + 1, kMaxLineBytes);
    }
    Segment& segment = segments.emplace_back(
        Segment{lines[i], std::ssize(segments) + 1, prefixes.empty() ? "" : prefixes[i]});
    check_utf8(segment.text, "line", i);
    check_utf8(segment.prefix, "prefix", i);
    if (request.markup) segment.take_markup();
  }
  return segments;
}

TextTranslator with_terms(const TextTranslator& translator, const Translator::Request& request) {
  const ModelConfig& config = translator.config();
  if (!request.glossary_file.empty()) {
    if (!request.glossary.empty()) refuse("give a glossary's terms or its file, and not both");
    return translator.with_glossary(
        read_glossary(request.glossary_file, {{config.src_lang, config.tgt_lang}}));
  }
  for (size_t i = 0; i < request.glossary.size(); ++i) {
    check_utf8(request.glossary[i].first + ' ' + request.glossary[i].second, "term", i);
  }
  return translator.with_glossary(Glossary(request.glossary));
}

}  // namespace

struct Translator::Model {
  TextTranslator translator;
  int threads = at::get_num_threads();
};

Translator::Translator(const std::string& model, const TranslatorOptions& options)
    : Translator(model, options, Setup()) {}

Translator::Translator(const std::string& model, const TranslatorOptions& options,
                       const Setup& setup) {
  TranslatorSetup whole{.models = {model},
                        .runtime = {options.device, options.threads},
                        .int8 = options.int8,
                        .precision = setup.precision};
  whole.models.insert(whole.models.end(), setup.ensemble.begin(), setup.ensemble.end());
  for (const auto& [key, value] : setup.decoding) {
    whole.overrides.push_back({"decoding." + key, value, "Translator", {}});
  }
  if (options.beam != 0) {
    whole.overrides.push_back(
        {"decoding.beam", std::to_string(options.beam), "TranslatorOptions", {}});
  }
  model_ = with_standard_errors(
      [&] { return std::make_shared<const Model>(Model{load_translator(whole)}); });
}

std::string Translator::translate(const std::string& line) const {
  return translate_all({line}).front();
}

std::vector<std::string> Translator::translate_all(const std::vector<std::string>& lines) const {
  std::vector<std::string> texts;
  texts.reserve(lines.size());
  for (std::vector<Result>& results : search(lines, Request()))
    texts.push_back(std::move(results.front().text));
  return texts;
}

std::vector<std::vector<Translator::Result>> Translator::search(
    const std::vector<std::string>& lines, const Request& request) const {
  const OwnThreads threads(model_->threads);
  const c10::impl::ExcludeDispatchKeyGuard without_callers_autocast(c10::autocast_dispatch_keyset);
  std::vector<SegmentResult> found = with_standard_errors([&] {
    if (request.n_best < 1 || request.n_best > kMostTranslations) {
      refuse("n_best must be from 1 to {}, not {}", kMostTranslations, request.n_best);
    }
    return with_terms(model_->translator, request)
        .translate(segments_of(lines, request),
                   {request.n_best, request.alignment, /*checks_text=*/true},
                   request.between_steps);
  });
  std::vector<std::vector<Result>> results(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    for (Translation& one : found[i].translations) {
      Result& result =
          results[i].emplace_back(request.markup ? one.write(escape_markup) : one.text, one.score,
                                  std::move(one.alignment), one.has(Warning::capped));
      for (const Warning warning : one.warnings) result.warnings.emplace_back(name_of(warning));
    }
  }
  return results;
}

std::string Translator::source_language() const { return model_->translator.config().src_lang; }
std::string Translator::target_language() const { return model_->translator.config().tgt_lang; }

}  // namespace tolk
