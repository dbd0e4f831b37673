#pragma once

#include "config/settings.h"
#include "ops/runtime.h"
#include "search/ensemble.h"
#include "search/search_batch.h"
#include "translate/alignment.h"
#include "translate/parts.h"

namespace tolk {

struct Translation {
  std::string text;
  double score = 0;  // the search's score, summed over the parts of the line
  Alignment alignment{};
};

struct LineResult {
  std::vector<Translation> translations;  // at least one; best first, unless they are samples
  int steps = 0;                          // of the decoder
};

struct OutputOptions {
  int count = 1;
  bool alignment = false;
};

struct TranslatorSetup {
  std::vector<Path> models;  // the first one's decoding options count
  Settings overrides{};      // of those options
  RuntimeOptions runtime{};
  bool int8 = false;
  Path glossary{};
  std::string encoding{};  // of the glossary
};

// Raw text to raw text, one line for each line. A blank line gives an empty one, and a line without
// letters or digits is copied. Several threads may use one translator at once.
class TextTranslator {
 public:
  TextTranslator(Ensemble ensemble, Tokenizers tokenizers, ModelConfig config,
                 std::shared_ptr<const Glossary> glossary = nullptr);
  static TextTranslator load(const TranslatorSetup& setup);
  TextTranslator with_gates(HeadGates gates) const;

  std::vector<std::string> translate(std::span<const std::string> lines) const;
  std::vector<LineResult> translate(std::span<const Line> lines, OutputOptions output) const;

  // The steps of translate(), for those who search in their own way.
  std::vector<Part> cut(const Line& line, int count) const { return cutter_.cut(line, count); }
  std::vector<SearchResult> search(std::span<const Query* const> queries) const;
  LineResult join(const Line& line, std::span<const Part> parts,
                  std::span<const SearchResult> found, OutputOptions output) const;

  const Ensemble& ensemble() const { return ensemble_; }
  const Tokenizers& tokenizers() const { return cutter_.tokenizers; }
  const ModelConfig& config() const { return cutter_.config; }

 private:
  void append(Translation& translation, const Part& part, const Hypothesis& hypothesis,
              bool aligns) const;

  Ensemble ensemble_;
  LineCutter cutter_;
};

}  // namespace tolk
