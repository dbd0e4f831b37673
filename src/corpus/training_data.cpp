#include "corpus/training_data.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/log.h"
#include "base/plural.h"
#include "corpus/directions.h"
#include "corpus/encode.h"
#include "corpus/filters.h"
#include "corpus/symptoms.h"
#include "text/learn_subwords.h"
#include "text/trees.h"

namespace tolk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Drops::Sample, corpus, line, source, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Drops::Reason, count, first)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Drops, reasons)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Languages, source, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TextPair, source, target, languages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CorpusSize, source_bytes, target_bytes, characters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Survey, pairs, size, source_checksum, target_checksum, held_out,
                                   drops, warnings, symptoms)

namespace {

std::string reading_key(const DataOptions& data, int seed, const ParallelText& valid) {
  std::string key = fmt::format(
      "{}", std::tuple(data.src_lang, data.tgt_lang, data.encoding, data.max_tokens,
                       data.drop_duplicates, data.drop_untranslated, data.reader_version));
  if (data.trees) key += "trees";
  for (const auto& [source, target] : directions_to_hold_out(data, valid))
    key += fmt::format("{}", std::tuple(source, target, data.hold_out, seed));
  for (const auto& corpus : data.training_corpora()) {
    key += fmt::format(
        "{}", std::tuple(corpus.file.empty(), static_cast<int>(corpus.format), corpus.columns,
                         corpus.delimiter, corpus.skip_lines, static_cast<int>(corpus.quotes),
                         corpus.src_lang, corpus.tgt_lang, corpus.back_translated,
                         corpus.translate_with.empty()));
  }
  return key;
}

}  // namespace

std::vector<Languages> directions_to_hold_out(const DataOptions& data, const ParallelText& valid) {
  std::vector<Languages> directions = directions_of(data);
  std::erase_if(directions, [&](const Languages& direction) {
    return data.hold_out == 0 || std::ranges::count(valid, direction, &TextPair::languages) > 0;
  });
  return directions;
}

int seed_of_hold_out(const DataOptions& data, int seed) {
  // Runs with other seeds then have the same subwords, and can be ensembled.
  return data.reader_version > 1 ? 1 : seed;
}

TrainingText::TrainingText(DataOptions data, int seed)
    : data_(std::move(data)),
      seed_(seed_of_hold_out(data_, seed)),
      valid_(read_validation_text(data_)),
      cache_(data_) {
  if (data_.general.is_given()) general_ = read_general_text(data_);
  key_ = reading_key(data_, seed_, valid_);
  held_directions_ = directions_to_hold_out(data_, valid_);
  const MappedFile survey =
      cache_.get("survey", key_ + fingerprint_of({}, valid_), [&](BufferedWriter& file) {
        measure(text(), survey_);
        if (survey_.pairs == 0) refuse_empty(survey_.drops);
        if (!data_.trees) survey_.symptoms = find_symptoms(text(), data_, valid_);
        file.write(
            nlohmann::json(survey_).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
      });
  survey_ = nlohmann::json::parse(survey.bytes());
  valid_.insert(valid_.end(), survey_.held_out.begin(), survey_.held_out.end());
}

std::string TrainingText::fingerprint() const {
  ParallelText scored = valid_;
  scored.insert(scored.end(), general_.begin(), general_.end());
  return fingerprint_of(survey_, scored);
}

const Spool& TrainingText::text() {
  if (!text_) {
    survey_.drops = survey_.warnings = {};
    text_.emplace(data_, cache_.folder(), survey_.drops);
    filter_text(*text_, data_, survey_.drops, survey_.warnings);
    survey_.held_out.clear();
    for (const Languages& direction : held_directions_) {
      std::ranges::move(hold_out(*text_, data_, direction, seed_, survey_.drops),
                        std::back_inserter(survey_.held_out));
    }
  }
  return *text_;
}

ParallelText TrainingText::sample(size_t pairs) {
  Sampler sampler(text().size(), pairs, 0);
  ParallelText drawn;
  text().for_each([&](const PairView& pair) {
    if (sampler.takes_next()) drawn.push_back({std::string(pair.source), std::string(pair.target)});
  });
  return drawn;
}

std::vector<std::string> TrainingText::brackets() {
  std::vector<std::string_view> trees;
  if (data_.trees) text().for_each([&](const PairView& pair) { trees.push_back(pair.target); });
  return brackets_in(trees);
}

Tokenizers TrainingText::learn_tokenizers(const TokenizerOptions& options) {
  TokenizerFiles files{.target_model = learn(options, options.joint, true)};
  if (!options.joint) files.source_model = learn(options, true, false);
  return Tokenizers(std::move(files));
}

TokenizerFile TrainingText::learn(const TokenizerOptions& options, bool from_source,
                                  bool from_target) {
  const bool takes_all = options.sample_pairs >= survey_.pairs;
  const std::string key =
      fmt::format("{}", std::tuple(key_, from_source, from_target, options.vocab_size,
                                   static_cast<int>(options.type), options.character_coverage,
                                   options.split_digits, takes_all ? 0 : options.sample_pairs,
                                   takes_all ? 0 : seed_));
  const MappedFile model = cache_.get("tokenizer", key, [&](BufferedWriter& file) {
    log::info("Learning {} subwords from {}", options.vocab_size,
              counted(std::min<int64_t>(options.sample_pairs, survey_.pairs), "pair"));
    Sampler sampler(text().size(), options.sample_pairs, seed_);
    std::vector<std::string_view> lines;
    text().for_each([&](const PairView& pair) {
      if (!sampler.takes_next()) return;
      if (from_source) lines.push_back(pair.source);
      if (from_target) lines.push_back(pair.target);
    });
    file.write(learn_subwords(lines, options, from_target ? brackets() : std::vector<std::string>())
                   .bytes);
  });
  return {std::string(model.bytes()), "the new tokenizer"};
}

TrainingData TrainingText::encode(const Tokenizers& tokenizers, int max_positions, int threads) {
  const LengthLimits limits{data_.min_tokens, std::min(data_.max_tokens, max_positions - 1),
                            data_.max_ratio};
  const std::string key = fmt::format("{} {} {} {} {}", key_, tokenizers.files().sha256(),
                                      limits.min_tokens, limits.max_tokens, limits.max_ratio);
  const EncodedCorpus corpus(cache_.get("tokens", key, [&](BufferedWriter& file) {
    CorpusWriter writer(file);
    writer.finish(
        nlohmann::json(encode_text(text(), tokenizers, limits, data_, threads, writer)).dump());
  }));
  const SourceIndex sources(
      cache_.get("sources", key_, [&](BufferedWriter& file) { SourceIndex::write(text(), file); }));
  Drops drops = survey_.drops;
  drops.add(nlohmann::json::parse(corpus.notes()));
  if (corpus.size() == 0) refuse_empty(drops);

  std::vector<size_t> sizes;
  for (const auto& part : data_.training_corpora()) {
    sizes.push_back(corpus.part_size(sizes.size()));
    if (sizes.back() == 0) log::warn("{}: no pair is left of it", part.name());
  }
  const std::vector<double> weights = balanced_weights(data_, sizes);
  return {tokenizers,    corpus, weights,          valid_,          sources,
          fingerprint(), drops,  survey_.warnings, cache_.folder(), general_};
}

void TrainingText::refuse_empty(const Drops& drops) const {
  refuse("{}: no pair is left to train on. Dropped: {}", fmt::join(data_.training_files(), " and "),
         drops.describe());
}

int64_t count_overlap(const TrainingData& data) {
  std::vector<std::string> sources;
  sources.reserve(data.valid.size());
  for (const TextPair& pair : data.valid) sources.push_back(pair.source);
  return data.sources.count_known(sources);
}

}  // namespace tolk
