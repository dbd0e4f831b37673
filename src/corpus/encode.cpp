#include "corpus/encode.h"

#include <algorithm>

#include "base/ordered_jobs.h"
#include "base/progress.h"
#include "base/random.h"
#include "corpus/directions.h"
#include "text/language_tags.h"
#include "text/punctuation.h"
#include "text/word_cache.h"

namespace tolk {
namespace {

constexpr size_t kPairsPerJob = 4096;

struct Chunk {
  struct Pair {
    Tokens source;
    Tokens target;
    size_t part;
  };

  std::vector<Pair> pairs;
  Drops drops;

  void write(CorpusWriter& into) const {
    for (const auto& [source, target, part] : pairs) into.add({source, target}, part);
  }
};

const char* broken_limit(const Chunk::Pair& pair, const LengthLimits& limits) {
  const auto longer = static_cast<double>(std::max(pair.source.size(), pair.target.size()));
  const auto shorter = static_cast<double>(std::min(pair.source.size(), pair.target.size()));
  if (longer > limits.max_tokens) return kTooLong;
  if (shorter < limits.min_tokens) return "too short (data.min_tokens)";
  return longer > limits.max_ratio * shorter ? "with a wild length ratio (data.max_ratio)"
                                             : nullptr;
}

}  // namespace

Drops encode_text(const Spool& text, const Tokenizers& tokenizers, const LengthLimits& limits,
                  const DataOptions& data, int threads, CorpusWriter& into) {
  const bool folds = data.reader_version > 1;
  const auto corpora = data.training_corpora();
  std::vector<std::string> tags;
  tags.reserve(corpora.size());
  for (const auto& corpus : corpora)
    tags.push_back(tag_of(languages_of(corpus, data), data, tokenizers.source()));
  threads =
      std::min(threads, 8);  // each remembers 40 MB of words, and more would wait for the disk
  std::vector<WordCache> source_words(threads, WordCache(tokenizers.source()));
  std::vector<WordCache> target_words(threads, WordCache(tokenizers.target()));
  const auto fold = [&](const Tokenizer& tokenizer, std::string_view side, Tokens& tokens) {
    if (folds && std::ranges::count(tokens, tokenizer.special_tokens().unk) > 0)
      tokens = encode_folding_punctuation(tokenizer, side).tokens;
  };
  const auto encode = [&](const std::vector<PairView>& pairs, int slot) {
    Chunk chunk;
    for (const PairView& pair : pairs) {
      Chunk::Pair encoded{.source = {}, .target = {}, .part = static_cast<size_t>(pair.corpus)};
      const std::string source =
          with_language_tag(tokenizers.source(), tags[pair.corpus], pair.source);
      source_words[slot].encode(source, encoded.source);
      target_words[slot].encode(pair.target, encoded.target);
      fold(tokenizers.source(), source, encoded.source);
      if (corpora[pair.corpus].back_translated) {
        encoded.source.insert(encoded.source.begin() + (tags[pair.corpus].empty() ? 0 : 1),
                              tokenizers.source().special_tokens().bos);
      }
      fold(tokenizers.target(), pair.target, encoded.target);
      if (const char* reason = broken_limit(encoded, limits)) {
        chunk.drops.count(reason, pair);
      } else {
        chunk.pairs.push_back(std::move(encoded));
      }
    }
    return chunk;
  };

  Drops drops;
  OrderedJobs<Chunk> jobs(threads, [&](const Chunk& chunk) {
    chunk.write(into);
    drops.add(chunk.drops);
  });
  Progress progress(0);
  std::vector<PairView> waiting;
  int64_t seen = 0;
  const auto total = static_cast<int64_t>(text.size());
  text.for_each([&](const PairView& pair) {
    waiting.push_back(pair);
    if (++seen < total && waiting.size() < kPairsPerJob) return;
    jobs.add([&, pairs = std::exchange(waiting, {})](int slot) { return encode(pairs, slot); });
    if (total > 200'000) progress.update(seen, total, "pairs encoded");
  });
  jobs.finish();
  return drops;
}

void resample(const EncodedCorpus& corpus, const Tokenizers& tokenizers,
              const Resampling& resampling, int threads, CorpusWriter& into) {
  const auto resegment = [&](const Tokenizer& tokenizer, std::span<const Token> side) {
    Tokens tokens = tokenizer.resample(side, resampling.strength);
    if (std::ssize(tokens) > resampling.max_tokens) tokens.assign(side.begin(), side.end());
    return tokens;
  };
  OrderedJobs<Chunk> jobs(threads, [&](const Chunk& chunk) { chunk.write(into); });
  for (size_t first = 0; first < corpus.size(); first += kPairsPerJob) {
    jobs.add([&, first](int /*slot*/) {
      tokenizers.target().seed_sampling(Random(resampling.seed).fork(first).next());
      Chunk chunk;
      size_t part = 0;
      for (size_t i = first; i < std::min(first + kPairsPerJob, corpus.size()); ++i) {
        while (corpus.part_end(part) <= i) ++part;
        chunk.pairs.push_back({resegment(tokenizers.source(), corpus[i].source),
                               resegment(tokenizers.target(), corpus[i].target), part});
      }
      return chunk;
    });
  }
  jobs.finish();
}

}  // namespace tolk
