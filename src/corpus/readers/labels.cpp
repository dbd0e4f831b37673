#include "corpus/readers/labels.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "base/error.h"
#include "text/unicode.h"

namespace tolk {
namespace {

std::string folded(std::string_view label) { return fold_case(normalize(label)); }

int side_named_by(const std::string& label) {
  static const std::map<std::string, int> sides{
      {"src", 0}, {"source", 0}, {"source text", 0}, {"source_text", 0}, {"tgt", 1},
      {"trg", 1}, {"target", 1}, {"target text", 1}, {"target_text", 1}, {"translation", 1}};
  const auto found = sides.find(folded(label));
  return found == sides.end() ? -1 : found->second;
}

// `fit` rates a label for a side; 0 is no fit.
std::optional<Sides> best_fits(const Labels& labels, const Reading& reading,
                               const std::string& place, const auto& fit) {
  Sides sides{};
  std::optional<Sides> rivals;
  for (const int side : {0, 1}) {
    std::vector<int> fits;
    for (const std::string& label : labels) fits.push_back(fit(label, side));
    const auto best = std::ranges::max_element(fits);
    if (best == fits.end() || *best == 0) return std::nullopt;
    sides.at(side) = best - fits.begin();
    if (const auto rival = std::find(best + 1, fits.end(), *best); rival != fits.end()) {
      rivals = {sides.at(side), static_cast<size_t>(rival - fits.begin())};
    }
  }
  if (sides[0] == sides[1]) return std::nullopt;
  if (rivals) {
    refuse("{}: '{}' and '{}' fit equally well; choose with {}A,B", place,
           normalize(labels[rivals->front()]), normalize(labels[rivals->back()]),
           reading.option("columns"));
  }
  return sides;
}

}  // namespace

std::string without_filler(const std::string& label, const Reading& reading) {
  constexpr size_t kLongestHeading = 64;
  if (label.size() > kLongestHeading) return label;
  const auto at_an_end = [](const std::string& words) {
    return std::regex(fmt::format("^({0})[-_ ]|[-_ ]({0})$", words));
  };
  static const std::string first_words = "text|sentence|segment|source|target";
  static const std::regex first_filler = at_an_end(first_words);
  static const std::regex filler = at_an_end(first_words + "|term|translation|original");
  return std::regex_replace(folded(label), reading.is_first_version ? first_filler : filler, "");
}

Labels named_columns(const CorpusOptions& corpus) {
  const std::string& columns = corpus.columns;
  if (columns.empty()) return {};
  const size_t comma = columns.find(',');
  Labels named{folded(columns.substr(0, comma)), folded(columns.substr(comma + 1))};
  if (std::ranges::count(columns, ',') != 1 || named[0] == named[1] ||
      std::ranges::count(named, "") > 0) {
    refuse("{}: columns must be two names or numbers, as in en,de or 2,3, not '{}'", corpus.file,
           columns);
  }
  return named;
}

std::optional<Sides> find_sides(const Labels& labels, const Labels& named, const Reading& reading,
                                const std::string& place) {
  if (!named.empty()) {
    return best_fits(labels, reading, place,
                     [&](const auto& label, int side) { return folded(label) == named[side]; });
  }
  const auto language_fit = [&](const std::string& label, int side) {
    return reading.fit(without_filler(label, reading), side);
  };
  if (const auto by_language = best_fits(labels, reading, place, language_fit)) return by_language;
  const auto by_role = best_fits(labels, reading, place, [](const auto& label, int side) {
    return side_named_by(label) == side;
  });
  if (!by_role) return std::nullopt;
  // In "English, Translation, Source" the last is where the pair was found.
  for (const std::string& label : labels) {
    if (language_fit(label, 0) + language_fit(label, 1) == 0) continue;
    refuse("{}: cannot tell source and target among ({}); choose with {}A,B", place,
           list_labels(labels), reading.option("columns"));
  }
  return by_role;
}

std::string list_labels(const Labels& labels) {
  return normalize(fmt::format("{}", fmt::join(labels, ", ")).substr(0, 200));
}

bool names_two_languages(const Labels& labels, bool of_any_language) {
  std::set<std::string> named;
  for (const std::string& cell : labels) {
    if (is_common_language(cell)) {
      named.insert(language_tag(cell));
    } else if (of_any_language) {
      named.insert(language_named(cell));
    }
  }
  named.erase("");
  return named.size() > 1;
}

}  // namespace tolk
