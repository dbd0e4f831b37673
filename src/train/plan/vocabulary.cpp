#include "train/plan/vocabulary.h"

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"
#include "corpus/directions.h"
#include "text/language_tags.h"
#include "text/punctuation.h"
#include "train/plan/fine_tuning.h"

namespace tolk {
namespace {

// On the side that is served worse.
struct Fit {
  std::array<double, 2> tokens{};
  double unknown_share = 0;  // of UNK and raw bytes

  Fit(const Tokenizers& tokenizers, const ParallelText& sample) {
    for (const size_t side : {0, 1}) {
      const Tokenizer& tokenizer = side == 0 ? tokenizers.source() : tokenizers.target();
      double unknown = 0;
      for (const TextPair& pair : sample) {
        for (const Token token :
             encode_as_model_reads(tokenizer, side == 0 ? pair.source : pair.target)) {
          ++tokens[side];
          const bool is_byte = tokenizer.piece(token).starts_with("<0x");
          unknown += is_byte || token == tokenizer.special_tokens().unk ? 1 : 0;
        }
      }
      unknown_share = std::max(unknown_share, unknown / std::max(tokens[side], 1.0));
    }
  }

  double times_the_tokens_of(const Fit& other) const {
    return std::max(tokens[0] / other.tokens[0], tokens[1] / other.tokens[1]);
  }
};

// Those of a treebank that are not one subword.
std::vector<std::string> missing_brackets(TrainingText& text, const Tokenizers& tokenizers) {
  std::vector<std::string> brackets = text.brackets();
  std::erase_if(brackets, [&](const std::string& bracket) {
    return tokenizers.target().encode(bracket).size() == 1;
  });
  return brackets;
}

// Subwords learned from the corpus, if the model's own fit it badly. `named` is the corpus with no
// languages but those that the user gave it.
std::optional<Tokenizers> replacement(const Config& config, const DataOptions& named,
                                      const ModelFolder& start, TrainingText& text) {
  constexpr size_t kSamplePairs = 2000;
  constexpr double kSomeUnknown = 0.01;
  constexpr double kMuchUnknown = 0.1;
  constexpr double kMoreTokens = 1.2;
  const InitVocabulary asked = config.training.init_vocabulary;
  if (asked == InitVocabulary::replace ||
      (asked == InitVocabulary::automatic && !missing_brackets(text, start.tokenizers).empty()))
    return text.learn_tokenizers(config.tokenizer);

  // Within its languages, a model knows more words than the corpus could give back to it.
  const bool may_keep = keeps_languages(named, start);
  const bool names_languages = !start.config.language_pairs.empty() ||
                               Languages{start.config.src_lang, start.config.tgt_lang}.are_known();
  const bool does_keep = may_keep && names_languages && directions_of(named).front().are_known();
  if (asked == InitVocabulary::keep || does_keep) return std::nullopt;
  const ParallelText sample = text.sample(kSamplePairs);
  const Fit old(start.tokenizers, sample);
  if (may_keep && old.unknown_share < kMuchUnknown) return std::nullopt;
  Tokenizers learned = text.learn_tokenizers(config.tokenizer);
  const double times = old.times_the_tokens_of(Fit(learned, sample));
  if (old.unknown_share < kSomeUnknown && times < kMoreTokens) return std::nullopt;
  log::info(
      "Replacing the model's vocabulary: in it, {:.0f}% of a side's tokens are unknown or raw "
      "bytes, and the corpus takes {:.2f} times the tokens of a new one. "
      "training.init_vocabulary=keep keeps it",
      100 * old.unknown_share, times);
  return learned;
}

Tokenizers borrowed(const Config& config, const Settings& settings) {
  const ModelFolder lender = open_model_folder(config.tokenizer.from);
  const bool is_settled = !config.training.init.empty() || is_set(settings, "tokenizer.joint");
  if (is_settled && lender.tokenizers.is_joint() != config.tokenizer.joint) {
    refuse("{}: has {}, unlike this run; take another model's subwords", lender.path,
           config.tokenizer.joint ? "a vocabulary for each language"
                                  : "one vocabulary for both languages");
  }
  return lender.tokenizers;
}

}  // namespace

Tokenizers choose_tokenizers(Config& config, const Settings& settings, const DataOptions& named,
                             const std::optional<ModelFolder>& start, TrainingText& text) {
  std::optional<Tokenizers> fresh;
  if (!config.tokenizer.from.empty()) {
    fresh = borrowed(config, settings);
  } else {
    fresh =
        start ? replacement(config, named, *start, text) : text.learn_tokenizers(config.tokenizer);
  }
  if (start) {
    const bool is_new = fresh && fresh->files().sha256() != start->config.tokenizer_sha256;
    config.training.init_vocabulary = is_new ? InitVocabulary::replace : InitVocabulary::keep;
  }
  const Tokenizers tokenizers =
      add_language_tags(fresh ? *fresh : start.value().tokenizers, tags_needed(config.data));
  if (const auto missing = missing_brackets(text, tokenizers); !missing.empty()) {
    log::warn(
        "the model's subwords lack {} of the corpus's brackets, such as {}, so the search cannot "
        "keep to trees that have those",
        missing.size(), missing.front());
  }
  const int size = std::max(tokenizers.source().size(), tokenizers.target().size());
  if (!fresh && is_set(settings, "tokenizer.vocab_size") && size != config.tokenizer.vocab_size)
    log::info("Keeping the model's own tokenizer.vocab_size={}", size);
  config.tokenizer.vocab_size = size;
  config.tokenizer.joint = tokenizers.is_joint();
  config = resolve({}, config);  // two vocabularies untie the embeddings
  return tokenizers;
}

}  // namespace tolk
