#include "text/learn_subwords.h"

#include <sentencepiece_trainer.h>

#include "base/error.h"
#include "base/log.h"
#include "text/learned_tokenizer.h"
#include "text/word_sample.h"

namespace tolk {
namespace {

// Spares a copy of all the lines.
class LineIterator final : public sentencepiece::SentenceIterator {
 public:
  explicit LineIterator(std::span<const std::string_view> lines) : rest_(lines) {}

  bool done() const override { return rest_.empty(); }
  void Next() override { rest_ = rest_.subspan(1); }
  const std::string& value() const override { return line_ = rest_.front(); }
  sentencepiece::util::Status status() const override { return {}; }

 private:
  std::span<const std::string_view> rest_;
  mutable std::string line_;
};

std::string pieces_as_csv(const std::vector<std::string>& words) {
  std::string row;
  for (const std::string& word : words) {
    row += fmt::format("{}\"{}{}\"", row.empty() ? "" : ",", kMetaspace,
                       replace_all(word, "\"", "\"\""));
  }
  return row;
}

}  // namespace

TokenizerFile learn_subwords(std::span<const std::string_view> lines,
                             const TokenizerOptions& options,
                             const std::vector<std::string>& whole_words) {
  // SentencePiece takes about 100 bytes for each character of each distinct word.
  constexpr double kMostCharacters = 4e6;
  const std::vector<std::string> words = sample_words(lines, kMostCharacters);
  const std::vector<std::string_view> counted(words.begin(), words.end());
  TokenizerFile model{"", "the new tokenizer"};
  const auto train = [&](const char* algorithm, int size) {
    LineIterator text(words.empty() ? lines : counted);
    // A map, because SentencePiece splits an argument string at spaces and commas.
    std::unordered_map<std::string, std::string> arguments{
        {"model_type", algorithm},
        {"vocab_size", std::to_string(size)},
        {"input_format", words.empty() ? "text" : "tsv"},
        {"hard_vocab_limit", "false"},
        {"character_coverage", std::to_string(options.character_coverage)},
        {"split_digits", options.split_digits ? "true" : "false"},
        {"byte_fallback", "true"},
        {"normalization_rule_name", "identity"},
        {"max_sentence_length", "16384"},
        {"num_threads", "4"},  // fixed, since the unigram model depends on it
        {"minloglevel", "2"}};
    if (!whole_words.empty()) arguments["user_defined_symbols"] = pieces_as_csv(whole_words);
    return sentencepiece::SentencePieceTrainer::Train(arguments, &text, &model.bytes);
  };

  if (const auto status = train(name_of(options.type), options.vocab_size); !status.ok()) {
    // A model of characters alone has just the pieces that any other must have.
    constexpr int kAllOfUnicode = 0x110000;
    const int least = train("char", kAllOfUnicode).ok() ? LearnedTokenizer(model).size() : 0;
    if (least <= options.vocab_size) {
      refuse("cannot learn subwords from this corpus: {}", status.ToString());
    }
    refuse(
        "tokenizer.vocab_size is {}, but this text needs at least {} for its characters; raise it",
        options.vocab_size, least);
  }
  if (const int size = LearnedTokenizer(model).size(); size < options.vocab_size) {
    log::info("The corpus is too small for a vocabulary of {}; vocab_size shrinks to {}",
              options.vocab_size, size);
  }
  return model;
}

}  // namespace tolk
