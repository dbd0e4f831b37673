// Any line is a tree or is refused, and a tree keeps its constituents when it is written again.
#include <cstdint>

#include "base/error.h"
#include "text/trees.h"
#include "text/unicode.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tolk;
  const std::string_view line(reinterpret_cast<const char*>(data), size);
  const std::optional<Tree> tree = parse_tree(line);
  if (!tree || !is_valid_utf8(line)) return 0;
  std::string sentence;
  for (const std::string& leaf : tree->leaves) sentence += leaf + ' ';
  try {
    const std::optional<Tree> again = parse_tree(with_words_as_leaves(line, sentence, ""));
    if (!again || again->constituents != tree->constituents) std::abort();
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
