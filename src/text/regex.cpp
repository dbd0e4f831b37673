#include "text/regex.h"

#include <unicode/regex.h>

#include "base/error.h"

namespace tolk {

Regex::Regex(const std::string& pattern) {
  UErrorCode status = U_ZERO_ERROR;
  pattern_.reset(icu::RegexPattern::compile(icu::UnicodeString::fromUTF8(pattern), 0, status));
  if (U_FAILURE(status) != 0) fail("cannot compile {}: {}", pattern, u_errorName(status));
}

std::vector<Regex::Match> Regex::find_all(std::string_view text, size_t most) const {
  UErrorCode status = U_ZERO_ERROR;
  const char* const bytes = text.data();
  const icu::LocalUTextPointer input(utext_openUTF8(nullptr, bytes, std::ssize(text), &status));
  const std::unique_ptr<icu::RegexMatcher> matcher(pattern_->matcher(status));
  if (U_FAILURE(status) != 0) fail("cannot search text: {}", u_errorName(status));
  matcher->setStackLimit(0, status);  // or a long URL would hide all later matches
  matcher->reset(input.getAlias());
  std::vector<Match> matches;
  while (matches.size() < most && matcher->find(status) != 0) {
    Match& match = matches.emplace_back(matcher->groupCount() + 1);
    for (int group = 0; group <= matcher->groupCount(); ++group) {
      if (const int64_t begin = matcher->start64(group, status); begin >= 0) {
        match[group] = {static_cast<size_t>(begin),
                        static_cast<size_t>(matcher->end64(group, status))};
      }
    }
  }
  return matches;
}

std::optional<ByteRange> Regex::find(std::string_view text, size_t group) const {
  const std::vector<Match> matches = find_all(text, 1);
  return matches.empty() ? std::nullopt : matches.front().at(group);
}

}  // namespace tolk
