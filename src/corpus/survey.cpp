#include "corpus/survey.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "base/sha256.h"
#include "text/unicode.h"

namespace tolk {
namespace {

struct SideChecksums {
  Sha256 source;
  Sha256 target;

  void add(std::string_view source_line, std::string_view target_line) {
    source.add(source_line);
    source.add("\n");
    target.add(target_line);
    target.add("\n");
  }
  std::pair<std::string, std::string> finish() {
    return {source.finish().substr(0, 8), target.finish().substr(0, 8)};
  }
};

}  // namespace

void measure(const Spool& text, Survey& survey) {
  SideChecksums checksums;
  std::vector<char> seen(0x110000);
  text.for_each([&](const PairView& pair) {
    checksums.add(pair.source, pair.target);
    survey.size.source_bytes += static_cast<double>(pair.source.size());
    survey.size.target_bytes += static_cast<double>(pair.target.size());
    for (const std::string_view side : {pair.source, pair.target}) {
      for (const char32_t character : to_code_points(side)) seen[character] = 1;
    }
  });
  survey.pairs = static_cast<int64_t>(text.size());
  survey.size.characters = static_cast<int>(std::ranges::count(seen, 1));
  std::tie(survey.source_checksum, survey.target_checksum) = checksums.finish();
}

std::string fingerprint_of(const Survey& survey, const ParallelText& valid) {
  SideChecksums checksums;
  for (const TextPair& pair : valid) checksums.add(pair.source, pair.target);
  const auto [source, target] = checksums.finish();
  return fmt::format("{} pairs (source {}, target {}, validation {}{})", survey.pairs,
                     survey.source_checksum, survey.target_checksum, source, target);
}

std::string describe_change(const std::string& before, const std::string& after) {
  const std::regex parts(R"((\d+) pairs \(source (\w+), target (\w+), validation (\w+)\))");
  std::smatch was;
  std::smatch is;
  if (!std::regex_match(before, was, parts) || !std::regex_match(after, is, parts)) {
    return "its record of the corpus is damaged";
  }
  std::vector<std::string> changes;
  if (was[1] != is[1]) {
    changes.push_back(fmt::format("there were {} pairs and now are {}", was.str(1), is.str(1)));
  }
  if (was[2] != is[2]) changes.emplace_back("the source text differs");
  if (was[3] != is[3]) changes.emplace_back("the target text differs");
  if (was[4] != is[4]) changes.emplace_back("the validation set differs, or data.general does");
  return fmt::format("{}", fmt::join(changes, ", "));
}

}  // namespace tolk
