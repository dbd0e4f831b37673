#include "corpus/directions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/error.h"
#include "base/log.h"
#include "text/language_tags.h"

namespace tolk {
namespace {

struct Side {
  const char* key;
  std::string DataOptions::* common;
  std::string CorpusOptions::* own;
  Path CorpusOptions::* file;
};

constexpr std::array kSides{
    Side{"src_lang", &DataOptions::src_lang, &CorpusOptions::src_lang, &CorpusOptions::src},
    Side{"tgt_lang", &DataOptions::tgt_lang, &CorpusOptions::tgt_lang, &CorpusOptions::tgt}};

using NamedCorpus = std::pair<std::string, CorpusOptions*>;

std::vector<NamedCorpus> training_sections(DataOptions& data) {
  std::vector<NamedCorpus> all;
  if (data.train.is_given()) all.emplace_back("data.train", &data.train);
  for (auto& [name, corpus] : data.corpora) all.emplace_back("data.corpora." + name, &corpus);
  return all;
}

// As `known` has it, so that "deu" and "de" are one language. Empty if nothing names it.
std::string language_of(const CorpusOptions& corpus, const DataOptions& data, const Side& side,
                        const std::vector<std::string>& known) {
  std::string code = corpus.*side.own;
  // Only a key can set a variety such as pt-BR apart from its language.
  const int least_match = code.empty() ? 1 : 2;
  if (code.empty()) code = data.*side.common;
  if (code.empty()) code = language_in_name(corpus.*side.file);
  const auto same = std::ranges::find_if(known, [&](const std::string& other) {
    return any_language_match(code, other) >= least_match;
  });
  return same == known.end() ? code : *same;
}

void settle_side(DataOptions& data, const Side& side) {
  std::vector<NamedCorpus> sections = training_sections(data);
  std::vector<std::string> known;
  for (const auto& [name, corpus] : sections) {
    const std::string code = language_of(*corpus, data, side, known);
    if (!code.empty() && std::ranges::count(known, code) == 0) known.push_back(code);
  }
  if (known.size() < 2) {
    if (known.empty()) return;
    for (const auto& [name, corpus] : sections) {
      if ((corpus->*side.file).empty() || !language_of(*corpus, data, side, known).empty())
        continue;
      log::info("{} names no language, and is taken as {}; if it is not, set {}.{}",
                corpus->*side.file, known.front(), name, side.key);
    }
    data.*side.common = known.front();
    return;
  }
  if (data.valid.is_given()) sections.emplace_back("data.valid", &data.valid);
  if (data.general.is_given()) sections.emplace_back("data.general", &data.general);
  for (const auto& [name, corpus] : sections) {
    const std::string code = language_of(*corpus, data, side, known);
    if (!std::regex_match(code, std::regex(R"([-\w]{1,32})")) ||
        std::ranges::count(known, code) == 0) {
      refuse(
          "{0}: the corpora have several languages ({1}); give its code as {0}.{2}, or if they "
          "are all one, as data.{2}",
          name, fmt::join(known, ", "), side.key);
    }
    corpus->*side.own = code;
  }
  (data.*side.common).clear();
}

// The first corpus's extensions, if they have two letters.
void settle_as_first_version(DataOptions& data, const Side& side) {
  const std::string named = language_in_name(data.training_corpora().front().*side.file);
  const bool has_two_letters = named.substr(0, named.find_first_of("-_")).size() == 2;
  if ((data.*side.common).empty() && has_two_letters) data.*side.common = named;
}

}  // namespace

void settle_languages(DataOptions& data) {
  for (const Side& side : kSides)
    (data.reader_version > 1 ? settle_side : settle_as_first_version)(data, side);
}

Languages languages_of(const CorpusOptions& corpus, const DataOptions& data) {
  return {data.src_lang.empty() ? corpus.src_lang : data.src_lang,
          data.tgt_lang.empty() ? corpus.tgt_lang : data.tgt_lang};
}

std::vector<Languages> directions_of(const DataOptions& data) {
  std::vector<Languages> directions;
  for (const CorpusOptions& corpus : data.training_corpora()) {
    const Languages languages = languages_of(corpus, data);
    if (std::ranges::count(directions, languages) == 0) directions.push_back(languages);
  }
  return directions;
}

std::vector<bool> corpora_of(const Languages& direction, const DataOptions& data) {
  std::vector<bool> belongs;
  for (const CorpusOptions& corpus : data.training_corpora())
    belongs.push_back(languages_of(corpus, data) == direction);
  return belongs;
}

std::vector<std::string> tags_needed(const DataOptions& data) {
  std::vector<std::string> tags;
  for (const Languages& direction : directions_of(data)) {
    const std::string tag = tag_of_language(direction.target);
    if (std::ranges::count(tags, tag) == 0) tags.push_back(tag);
  }
  if (tags.size() < 2) tags.clear();
  return tags;
}

std::string tag_of(const Languages& direction, const DataOptions& data, const Tokenizer& source) {
  return data.reader_version > 1 ? find_language_tag(source, direction.target) : "";
}

std::vector<double> balanced_weights(const DataOptions& data, const std::vector<size_t>& pairs) {
  std::vector<double> weights;
  for (const auto& corpus : data.training_corpora()) weights.push_back(corpus.weight);
  const std::vector<Languages> directions = directions_of(data);
  if (directions.size() < 2) return weights;
  double all_pairs = 0;
  double all_shares = 0;
  for (const Languages& direction : directions) {
    const std::vector<bool> belongs = corpora_of(direction, data);
    double size = 0;
    for (size_t i = 0; i < pairs.size(); ++i)
      size += belongs[i] ? static_cast<double>(pairs[i]) : 0;
    if (size == 0) continue;
    const double share = std::pow(size, 1 / data.sampling_temperature);
    for (size_t i = 0; i < pairs.size(); ++i) weights[i] *= belongs[i] ? share / size : 1;
    all_pairs += size;
    all_shares += share;
  }
  for (double& weight : weights) weight *= all_pairs / all_shares;
  return weights;
}

}  // namespace tolk
