#include "corpus/drops.h"

#include <fmt/ranges.h>

#include "text/unicode.h"

namespace tolk {
namespace {

constexpr size_t kSamplesKept = 3;

std::string shortened(std::string_view text) {
  constexpr size_t kCharacters = 60;
  const std::u32string all = to_code_points(text.substr(0, (4 * kCharacters) + 1));
  std::string start;
  for (const char32_t character : all.substr(0, kCharacters)) append_utf8(start, character);
  return normalize(start) + (all.size() > kCharacters ? "…" : "");
}

}  // namespace

void Drops::count(const std::string& reason, const PairView& pair) {
  auto& [count, first] = reasons[reason];
  ++count;
  if (first.size() < kSamplesKept) {
    first.push_back({pair.corpus, pair.line, shortened(pair.source), shortened(pair.target)});
  }
}

void Drops::add(const Drops& later) {
  for (const auto& [name, more] : later.reasons) {
    auto& [count, first] = reasons[name];
    count += more.count;
    first.insert(first.end(), more.first.begin(), more.first.end());
    first.resize(std::min(first.size(), kSamplesKept));
  }
}

int64_t Drops::total() const {
  int64_t total = 0;
  for (const auto& [name, reason] : reasons) total += reason.count;
  return total;
}

std::string Drops::describe() const {
  std::vector<std::string> parts;
  parts.reserve(reasons.size());
  for (const auto& [name, reason] : reasons) {
    parts.push_back(fmt::format("{} {}", reason.count, name));
  }
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_kept(const std::string& reason, int64_t count) {
  return fmt::format("{} {} {} kept {}", count, reason == kDuplicate ? "duplicate" : "untranslated",
                     count == 1 ? "pair was" : "pairs were", reason.substr(reason.find('(')));
}

}  // namespace tolk
