#include "corpus/training_data.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/log.h"
#include "corpus/encode.h"
#include "corpus/filters.h"
#include "text/learn_subwords.h"

namespace tolk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Drops::Sample, corpus, line, source, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Drops::Reason, count, first)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Drops, reasons)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TextPair, source, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CorpusSize, source_bytes, target_bytes, characters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Survey, pairs, size, source_checksum, target_checksum, held_out,
                                   drops, warnings)

namespace {

std::string reading_key(const DataOptions& data, int seed) {
  std::string key = fmt::format(
      "{}", std::tuple(data.src_lang, data.tgt_lang, data.encoding, data.max_tokens,
                       data.drop_duplicates, data.drop_untranslated, data.reader_version));
  if (data.hold_out > 0) key += fmt::format("{} {}", data.hold_out, seed);
  for (const CorpusOptions& corpus : data.training_corpora()) {
    key += fmt::format(
        "{}", std::tuple(corpus.file.empty(), static_cast<int>(corpus.format), corpus.columns,
                         corpus.delimiter, corpus.skip_lines, static_cast<int>(corpus.quotes)));
  }
  return key;
}

}  // namespace

TrainingText::TrainingText(DataOptions data, int seed)
    : data_(std::move(data)), seed_(seed), cache_(data_) {
  if (data_.valid.is_given()) {
    valid_ = read_validation_text(data_);
    data_.hold_out = 0;
  }
  if (data_.general.is_given()) general_ = read_general_text(data_);
  key_ = reading_key(data_, seed);
  const MappedFile survey = cache_.get("survey", key_, [&](BufferedWriter& file) {
    measure(text(), survey_);
    if (survey_.pairs == 0) refuse_empty(survey_.drops);
    file.write(nlohmann::json(survey_).dump());
  });
  survey_ = nlohmann::json::parse(survey.bytes());
  if (valid_.empty()) valid_ = survey_.held_out;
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
    survey_.held_out = hold_out(*text_, data_.hold_out, seed_, survey_.drops);
  }
  return *text_;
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
                                   takes_all ? 0 : options.sample_pairs, takes_all ? 0 : seed_));
  const MappedFile model = cache_.get("tokenizer", key, [&](BufferedWriter& file) {
    log::info("Learning {} subwords from {} pairs", options.vocab_size,
              std::min<int64_t>(options.sample_pairs, survey_.pairs));
    Sampler sampler(text().size(), options.sample_pairs, seed_);
    std::vector<std::string_view> lines;
    text().for_each([&](const PairView& pair) {
      if (!sampler.takes_next()) return;
      if (from_source) lines.push_back(pair.source);
      if (from_target) lines.push_back(pair.target);
    });
    file.write(learn_subwords(lines, options).bytes);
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
    const bool folds = data_.reader_version > 1;
    writer.finish(
        nlohmann::json(encode_text(text(), tokenizers, limits, folds, threads, writer)).dump());
  }));
  const SourceIndex sources(
      cache_.get("sources", key_, [&](BufferedWriter& file) { SourceIndex::write(text(), file); }));
  Drops drops = survey_.drops;
  drops.add(nlohmann::json::parse(corpus.notes()));
  if (corpus.size() == 0) refuse_empty(drops);

  std::vector<double> weights;
  for (const auto& part : data_.training_corpora()) {
    if (corpus.part_size(weights.size()) == 0) log::warn("{}: no pair is left of it", part.name());
    weights.push_back(part.weight);
  }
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
