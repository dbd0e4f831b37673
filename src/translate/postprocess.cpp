#include "translate/postprocess.h"

#include <ATen/Parallel.h>

#include <algorithm>

#include "base/error.h"
#include "text/casing.h"
#include "translate/choices.h"
#include "translate/placeholders.h"
#include "translate/terms.h"
#include "translate/translation_writer.h"
#include "translate/unknown_in_target.h"

namespace tolk {
namespace {

// A hypothesis that a translation has.
struct Chosen {
  const Sentence* sentence;
  SpelledTokens target{};
  std::string text{};
  bool needs_alignment = false;
  SoftAlignment alignment{};
};

Chosen spell(const Postprocessor& how, const Sentence& sentence, const Tokens& tokens) {
  Chosen chosen{&sentence,
                spell_unknown(how.probe.model(), how.tokenizers, how.config, sentence, tokens)};
  chosen.text = decode_with(how.tokenizers.target(), chosen.target.tokens, chosen.target.unknown);
  chosen.needs_alignment =
      !sentence.tags.empty() || !sentence.terms.empty() || chosen.target.lacks_unknown;
  return chosen;
}

void align_all(const ModelProbe& probe, std::vector<Chosen*> all) {
  std::erase_if(all, [](const Chosen* one) { return !one->needs_alignment || one->text.empty(); });
  std::vector<Example> pairs;
  pairs.reserve(all.size());
  for (const Chosen* one : all) pairs.push_back({one->sentence->query.source, one->target.tokens});
  std::vector<SoftAlignment> alignments = align(probe, pairs);
  for (size_t i = 0; i < all.size(); ++i) all[i]->alignment = std::move(alignments[i]);
}

// A poor model may write nothing but spaces; the source is then more use than an empty line.
Draft draft_of(const Chosen& chosen, const Tokenizers& tokenizers) {
  const Sentence& sentence = *chosen.sentence;
  if (!chosen.text.empty()) return {sentence, tokenizers.target(), chosen.target, chosen.alignment};
  const size_t length = sentence.query.source.size();
  SoftAlignment same(length, std::vector<float>(length));
  for (size_t i = 0; i < length; ++i) same[i][i] = 1;
  return {sentence, tokenizers.source(), {sentence.query.source, sentence.unknown}, same};
}

void write(const Postprocessor& how, const Chosen& chosen, const MarkedText& source,
           TranslationWriter& writer) {
  const Sentence& sentence = *chosen.sentence;
  const auto in_its_case = [&](const std::string& text) {
    return sentence.is_in_capitals ? in_capitals(text, how.config.tgt_lang) : text;
  };
  if (!chosen.needs_alignment && !chosen.text.empty())
    return writer.add(sentence, in_its_case(chosen.text));
  Draft draft = draft_of(chosen, how.tokenizers);
  if (!restore_placeholders(draft, source)) writer.warn(Warning::placeholder);
  if (chosen.target.lacks_unknown && !chosen.text.empty()) {
    for (const UnknownText& unknown : sentence.unknown)
      draft.insert(unknown.bytes, source.text, {draft.copy_of(unknown.bytes, unknown.text)});
  }
  put_terms_in_place(draft, source.text);
  for (Subword& subword : draft.subwords) subword.text = in_its_case(subword.text);
  writer.add(draft);
}

}  // namespace

std::vector<SegmentResult> Postprocessor::join(std::span<const SplitSegment> segments,
                                               std::span<const SearchResult> found,
                                               OutputOptions output) const {
  // A tree has its source's words, and brackets that repeat.
  if (config.decoding.grammar == OutputGrammar::tree) output.checks_text = false;
  std::vector<size_t> firsts{0};
  for (const SplitSegment& segment : segments)
    firsts.push_back(firsts.back() + segment.sentences.size());
  for (const SearchResult& one : found) {
    if (one.hypotheses.empty()) fail("the model's scores are not finite; its training diverged");
  }
  std::vector<Choices> choices(segments.size());
  std::vector<std::map<size_t, Chosen>> chosen(found.size());  // by sentence and hypothesis
  for_each_segment(segments.size(), [&](size_t s) {
    const auto own = found.subspan(firsts[s], segments[s].sentences.size());
    choices[s] = own.empty()
                     ? Choices(1)
                     : choose_hypotheses(own, output.count, config.decoding, tokenizers.target());
    for (const std::vector<size_t>& choice : choices[s]) {
      for (size_t i = 0; i < own.size(); ++i) {
        if (chosen[firsts[s] + i].contains(choice[i])) continue;
        Chosen one = spell(*this, segments[s].sentences[i], own[i].hypotheses[choice[i]].tokens);
        one.needs_alignment |= output.alignment;
        chosen[firsts[s] + i].emplace(choice[i], std::move(one));
      }
    }
  });
  std::vector<Chosen*> all;
  for (auto& of_sentence : chosen) {
    for (auto& [index, one] : of_sentence) all.push_back(&one);
  }
  align_all(probe, std::move(all));

  std::vector<SegmentResult> results(segments.size());
  for_each_segment(segments.size(), [&](size_t s) {
    for (size_t i = firsts[s]; i < firsts[s + 1]; ++i) results[s].steps += found[i].steps;
    for (const std::vector<size_t>& choice : choices[s]) {
      TranslationWriter writer(segments[s], output);
      double score = 0;
      for (size_t i = 0; i < choice.size(); ++i) {
        const SearchResult& result = found[firsts[s] + i];
        write(*this, chosen[firsts[s] + i].at(choice[i]), segments[s].source, writer);
        score += result.hypotheses[choice[i]].score;
        if (result.hypotheses[choice[i]].tokens.size() >= result.length_cap)
          writer.warn(Warning::capped);
      }
      results[s].translations.push_back(writer.finish(score));
    }
  });
  return results;
}

std::vector<Draft> Postprocessor::drafts(std::span<const Sentence* const> sentences,
                                         std::span<const Tokens* const> targets) const {
  std::vector<Chosen> chosen(sentences.size());
  std::vector<Chosen*> all;
  all.reserve(chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i)
    all.push_back(&(chosen[i] = spell(*this, *sentences[i], *targets[i])));
  align_all(probe, std::move(all));
  std::vector<Draft> aligned;
  aligned.reserve(chosen.size());
  for (const Chosen& one : chosen) aligned.push_back(draft_of(one, tokenizers));
  return aligned;
}

std::string Postprocessor::text_of(const Sentence& sentence, const Tokens& target) const {
  return spell(*this, sentence, target).text;
}

void for_each_segment(size_t count, const std::function<void(size_t)>& work) {
  constexpr int64_t kSegmentsWorthAThread = 16;
  at::parallel_for(0, static_cast<int64_t>(count), kSegmentsWorthAThread,
                   [&](int64_t begin, int64_t end) {
                     for (int64_t i = begin; i < end; ++i) work(i);
                   });
}

}  // namespace tolk
