#pragma once

#include "translate/postprocess.h"
#include "translate/preprocessor.h"
#include "translate/scheduler.h"

namespace tolk {

// Raw text to raw text, for the command, the server, the library and validation. A blank segment
// gives an empty one, and one without words is copied. Several threads may use one
// translator at once.
class TextTranslator {
 public:
  TextTranslator(Ensemble ensemble, Tokenizers tokenizers, ModelConfig config,
                 std::shared_ptr<const Glossary> glossary = nullptr);
  // These share the models with this one.
  TextTranslator with_gates(HeadGates gates) const;
  TextTranslator with_glossary(Glossary glossary) const;
  TextTranslator with_workers(WorkerOptions workers) const;

  std::vector<std::string> translate(std::span<const std::string> lines) const;
  std::vector<SegmentResult> translate(std::span<const Segment> segments, OutputOptions output,
                                       const BetweenSteps& between_steps = {}) const;

  // Sources as the model must read them to write the chosen language.
  std::vector<std::string> with_language_tags(std::span<const std::string> lines) const;
  // References as it would write them, which differs only for a parser.
  std::vector<std::string> as_targets(std::span<const std::string> references,
                                      std::span<const std::string> sources) const;

  // The steps of translate(), for looking at what lies between them.
  SplitSegment split(const Segment& segment, int count) const {
    return preprocessor_.split(segment, count);
  }
  std::vector<SearchResult> search(std::span<const SplitSegment> segments,
                                   const BetweenSteps& between_steps = {}) const;
  std::vector<SegmentResult> join(std::span<const SplitSegment> segments,
                                  std::span<const SearchResult> found, OutputOptions output) const {
    return postprocessor().join(segments, found, output);
  }

  const Ensemble& ensemble() const { return scheduler_->ensemble(); }
  const Tokenizers& tokenizers() const { return preprocessor_.tokenizers; }
  const Glossary* glossary() const { return preprocessor_.glossary.get(); }
  const ModelConfig& config() const { return preprocessor_.config; }

 private:
  Postprocessor postprocessor() const { return {*preprocessor_.probe, tokenizers(), config()}; }
  // Replaces the results that lack a term, where a constrained search does better.
  void search_for_terms(std::span<const SplitSegment> segments, std::vector<SearchResult>& found,
                        const BetweenSteps& between_steps) const;

  Preprocessor preprocessor_;
  std::shared_ptr<Scheduler> scheduler_;
};

}  // namespace tolk
