#pragma once

#include <unicode/uversion.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "text/byte_range.h"

U_NAMESPACE_BEGIN
class RegexPattern;
U_NAMESPACE_END

namespace tolk {

// ICU's regular expressions on UTF-8. Unlike std::regex, they know Unicode's properties and do not
// recurse on long text. Several threads may use one at once.
class Regex {
 public:
  // The whole match, and then each group that took part in it.
  using Match = std::vector<std::optional<ByteRange>>;

  explicit Regex(const std::string& pattern);

  std::vector<Match> find_all(std::string_view text, size_t most = SIZE_MAX) const;
  // A group of the first match.
  std::optional<ByteRange> find(std::string_view text, size_t group = 0) const;

 private:
  std::shared_ptr<const icu::RegexPattern> pattern_;
};

}  // namespace tolk
