#include "corpus/copy_augmentation.h"

#include <regex>
#include <set>

#include "corpus/batch_stream.h"
#include "support/sample.h"

namespace tolk::test {
namespace {

// Each of many draws, as "source|target".
std::set<std::string> augmentations(const std::string& source, const std::string& target) {
  static const Tokenizers tokenizers = [] {
    std::vector<std::string> lines = sample_lines("valid.de");
    lines.insert(lines.end(), 20, "the dog sees собака 0123456789");
    return Tokenizers({.target_model = learn_model(lines, {.vocab_size = 400})});
  }();
  const Tokenizer& tokenizer = tokenizers.target();
  const Tokens source_tokens = tokenizer.encode(source);
  const Tokens target_tokens = tokenizer.encode(target);
  Random random(1);
  std::set<std::string> all;
  for (int draw = 0; draw < 100; ++draw) {
    if (const auto pair = with_made_up_word({source_tokens, target_tokens}, tokenizers, random))
      all.insert(tokenizer.decode(pair->source) + "|" + tokenizer.decode(pair->target));
  }
  return all;
}

auto count_matches(const std::set<std::string>& texts, const std::string& pattern) {
  return std::ranges::count_if(texts, [regex = std::regex(pattern)](const std::string& text) {
    return std::regex_match(text, regex);
  });
}

}  // namespace

TEST_CASE("a word of both sides becomes one made-up name or number, and the rest stays") {
  const auto all = augmentations("the dog sees Anna, too.", "Anna sieht der Hund auch.");
  const auto with = [&](const std::string& word) {
    return count_matches(all, "the dog sees (" + word + R"(), too\.\|\1 sieht der Hund auch\.)");
  };
  CHECK(with("[A-Z][a-z]+") > 50);
  CHECK(with("[1-9][0-9]*") > 20);
  CHECK(with("[A-Z][a-z]+|[0-9]+") == std::ssize(all));
}

TEST_CASE("a number stays a number, and a name keeps its script") {
  const auto numbers = augmentations("in 1987", "seit 1987");
  CHECK(numbers.size() > 50);
  CHECK(count_matches(numbers, R"(in ([0-9]+)\|seit \1)") == std::ssize(numbers));
  const auto names = augmentations("the dog", "der dog und собака");
  CHECK(names.size() > 50);
  CHECK(count_matches(names, R"(the (\w+)\|der \1 und собака)") == std::ssize(names));
}

TEST_CASE("no word is made up where none is surely a copy") {
  CHECK(augmentations("the dog .", "der Hund .").empty());
  CHECK(augmentations("Anna and Anna", "Anna").empty());
  CHECK(augmentations("Anna", "Annas").empty());
}

TEST_CASE("augmented batches depend on the position alone, and fit the model") {
  Config config;
  config.data.train.src = source_file("data/sample/train.en");
  config.data.train.tgt = source_file("data/sample/train.de");
  config.model.max_positions = 30;
  config.training.batch_tokens = 4000;
  const TrainingData data =
      TrainingText(config.data, 1).encode(sample_tokenizers(), config.model.max_positions, 1);
  const auto second_batch = [&](double share, bool after_first) {
    config.training.copy_augmentation = share;
    BatchStream stream(data, config, 1);
    if (DataPosition start; after_first) stream.next(start, 1);
    DataPosition position{.batch = 1};
    std::vector<Tokens> targets;
    for (const Example& pair : stream.next(position, 2)) {
      CHECK(std::max(pair.source_tokens(), pair.target_tokens()) <= config.model.max_positions);
      targets.emplace_back(pair.target.begin(), pair.target.end());
    }
    return targets;
  };
  CHECK((second_batch(1, true) == second_batch(1, false)));
  CHECK((second_batch(1, true) != second_batch(0, true)));
}

}  // namespace tolk::test
