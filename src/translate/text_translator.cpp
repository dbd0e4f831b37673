#include "translate/text_translator.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/error.h"
#include "store/stored_model.h"
#include "text/unicode.h"

namespace tolk {
namespace {

void for_each_line(size_t lines, const auto& work) {
  constexpr int64_t kLinesWorthAThread = 16;
  at::parallel_for(0, static_cast<int64_t>(lines), kLinesWorthAThread,
                   [&](int64_t begin, int64_t end) {
                     for (int64_t i = begin; i < end; ++i) work(i);
                   });
}

// For each of the line's best `count` translations, which hypothesis of each part it has.
std::vector<std::vector<size_t>> best_choices(std::span<const SearchResult> found, size_t count) {
  struct Choice {
    double score;
    size_t before;  // among the choices for the parts before
    size_t hypothesis;
  };
  std::vector<std::vector<Choice>> best{{Choice{}}};
  for (const SearchResult& part : found) {
    std::vector<Choice> next;
    for (size_t before = 0; before < best.back().size(); ++before) {
      for (size_t i = 0; i < part.hypotheses.size() && (before + 1) * (i + 1) <= count; ++i) {
        next.push_back({best.back()[before].score + part.hypotheses[i].score, before, i});
      }
    }
    std::ranges::stable_sort(next, std::greater(), &Choice::score);
    next.resize(std::min(next.size(), count));
    best.push_back(std::move(next));
  }
  std::vector<std::vector<size_t>> choices(best.back().size(), std::vector<size_t>(found.size()));
  for (size_t rank = 0; rank < choices.size(); ++rank) {
    for (size_t part = found.size(), at = rank; part > 0; at = best[part--][at].before) {
      choices[rank][part - 1] = best[part][at].hypothesis;
    }
  }
  return choices;
}

// Chinese and Japanese put no space after a sentence.
bool needs_space(std::string_view before) {
  constexpr size_t kLongestCharacter = 4;
  const auto end = before.substr(before.size() - std::min(before.size(), kLongestCharacter));
  return !end.empty() && !is_wide_punctuation(to_code_points(end).back());
}

}  // namespace

TextTranslator::TextTranslator(Ensemble ensemble, Tokenizers tokenizers, ModelConfig config,
                               std::shared_ptr<const Glossary> glossary)
    : ensemble_(std::move(ensemble)),
      cutter_{std::move(tokenizers), std::move(config), ensemble_.max_length(),
              std::move(glossary)} {}

TextTranslator TextTranslator::load(const TranslatorSetup& setup) {
  const at::Device device = start_runtime(setup.runtime);
  if (setup.int8 && !device.is_cpu()) refuse("--int8 is for the CPU; leave it out on a GPU");
  ModelFolder first = open_model_folder(setup.models.front());
  std::vector<Field> fields = fields_of(first.config);
  std::erase_if(fields, [](const Field& field) { return !field.key.starts_with("decoding."); });
  apply_settings(setup.overrides, fields);

  std::shared_ptr<const Glossary> glossary;
  if (!setup.glossary.empty()) {
    glossary = std::make_shared<const Glossary>(
        setup.glossary, setup.encoding, Languages{first.config.src_lang, first.config.tgt_lang});
    for (const Glossary::Entry& entry : glossary->entries()) {
      if (!encode_term(first.tokenizers.target(), entry.target).empty()) continue;
      refuse("{}:{}: the model's subwords cannot spell '{}'", setup.glossary, entry.line,
             entry.target);
    }
  }
  Ensemble ensemble;
  for (const Path& path : setup.models) {
    const ModelFolder folder = ensemble.models.empty() ? first : open_model_folder(path);
    if (folder.config.tokenizer_sha256 != first.config.tokenizer_sha256) {
      refuse("{} has other subwords than {}; an ensemble's models need the same", path, first.path);
    }
    const bool int8 = setup.int8 || is_stored_in_int8(folder);
    ensemble.models.push_back(std::make_shared<const Transformer>(load_model(
        folder, {.device = device, .storage = int8 ? ops::Storage::int8 : ops::Storage::packed})));
  }
  return {ensemble, first.tokenizers, first.config, glossary};
}

TextTranslator TextTranslator::with_gates(HeadGates gates) const {
  TextTranslator gated = *this;
  gated.ensemble_.gates = std::move(gates);
  return gated;
}

std::vector<std::string> TextTranslator::translate(std::span<const std::string> lines) const {
  std::vector<Line> numbered;
  for (const std::string& line : lines) numbered.push_back({line, std::ssize(numbered) + 1});
  std::vector<std::string> texts;
  for (LineResult& result : translate(numbered, {})) {
    texts.push_back(std::move(result.translations.front().text));
  }
  return texts;
}

std::vector<LineResult> TextTranslator::translate(std::span<const Line> lines,
                                                  OutputOptions output) const {
  std::vector<std::vector<Part>> parts(lines.size());
  for_each_line(lines.size(), [&](size_t i) { parts[i] = cut(lines[i], output.count); });
  std::vector<const Query*> queries;
  std::vector<size_t> first_query;
  for (const std::vector<Part>& of_line : parts) {
    first_query.push_back(queries.size());
    for (const Part& part : of_line) queries.push_back(&part.query);
  }
  const std::vector<SearchResult> found = search(queries);
  std::vector<LineResult> results(lines.size());
  for_each_line(lines.size(), [&](size_t i) {
    results[i] =
        join(lines[i], parts[i], std::span(found).subspan(first_query[i], parts[i].size()), output);
  });
  return results;
}

// With enough sentences each thread has a batch of its own, and never waits for another. With few,
// the threads share each product. Long sentences go first, so that the last batch ends soon.
std::vector<SearchResult> TextTranslator::search(std::span<const Query* const> queries) const {
  constexpr int64_t kSentencesWorthAThread = 4;
  const int64_t threads = at::get_num_threads();
  const bool apart =
      ensemble_.device().is_cpu() && std::ssize(queries) >= kSentencesWorthAThread * threads;
  const int64_t batches = apart ? threads : 1;
  std::vector<size_t> order(queries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return queries[i]->source.size(); });

  std::vector<SearchResult> found(queries.size());
  std::atomic<size_t> next = 0;
  const auto work = [&](int64_t /*begin*/, int64_t /*end*/) {
    EnsembleScorer scorer(ensemble_);
    SearchBatch batch(scorer, config().decoding);
    const size_t fair_share = (order.size() + batches - 1) / batches;
    for (size_t at = 0;; batch.step()) {
      while (batch.has_room() && batch.size() < fair_share && (at = next++) < order.size()) {
        batch.add(*queries[order[at]],
                  [&into = found[order[at]]](SearchResult one) { into = std::move(one); });
      }
      if (batch.size() == 0) return;
    }
  };
  if (apart) {
    at::parallel_for(0, batches, 1, work);
  } else {
    work(0, 1);
  }
  return found;
}

LineResult TextTranslator::join(const Line& line, std::span<const Part> parts,
                                std::span<const SearchResult> found, OutputOptions output) const {
  if (parts.empty()) {
    const std::string whole = normalize(line.text);
    const std::string_view mark = tokenizers().source().leading_language_tag(whole);
    return {{{mark.empty() && !whole.empty() ? line.text : normalize(whole.substr(mark.size()))}}};
  }
  LineResult result;
  for (const SearchResult& one : found) {
    if (one.hypotheses.empty()) fail("the model's scores are not finite; its training diverged");
    result.steps += one.steps;
  }
  std::vector<std::vector<size_t>> choices;
  if (config().decoding.temperature > 0) {
    for (int sample = 0; sample < output.count; ++sample)
      choices.emplace_back(parts.size(), sample);
  } else {
    choices = best_choices(found, output.count);
  }
  for (const std::vector<size_t>& choice : choices) {
    Translation& translation = result.translations.emplace_back();
    for (size_t i = 0; i < parts.size(); ++i) {
      append(translation, parts[i], found[i].hypotheses[choice[i]], output.alignment);
    }
  }
  return result;
}

void TextTranslator::append(Translation& translation, const Part& part,
                            const Hypothesis& hypothesis, bool aligns) const {
  const std::string text = tokenizers().target().decode(hypothesis.tokens);
  const bool spaced = needs_space(translation.text);
  if (aligns && !text.empty()) {
    // Each word so far has a link, so the last link tells how many there are.
    const int first_word =
        translation.alignment.empty() ? 0 : translation.alignment.back().second + (spaced ? 1 : 0);
    for (const auto& [source, target] : align_words(*ensemble_.models.front(), tokenizers(),
                                                    part.query.source, hypothesis.tokens)) {
      translation.alignment.emplace_back(part.first_word + source, first_word + target);
    }
  }
  if (spaced) translation.text += ' ';
  // A poor model may write nothing but spaces; the source is then more use than an empty line.
  translation.text += text.empty() ? tokenizers().source().decode(part.query.source) : text;
  translation.score += hypothesis.score;
}

}  // namespace tolk
