#include "metrics/diagnosis.h"

#include <array>

#include "text/unicode.h"

namespace tolk::metrics {
namespace {

constexpr auto kHan = std::to_array<CharacterRange>(
    {{0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x323AF}});
constexpr auto kKana = std::to_array<CharacterRange>({{0x3041, 0x30FA}, {0xFF66, 0xFF9D}});

BleuTokenizer tokenizer_for_script(const Lines& lines) {
  constexpr size_t kSampledLines = 200;
  size_t han = 0;
  size_t kana = 0;
  size_t other_letters = 0;
  for (size_t i = 0; i < lines.size(); i += 1 + lines.size() / kSampledLines) {
    for (const char32_t c : to_code_points(lines[i])) {
      if (is_in(kHan, c)) {
        ++han;
      } else if (is_in(kKana, c)) {
        ++kana;
      } else if (general_category(c) == 'L') {
        ++other_letters;
      }
    }
  }
  // One such character says as much as several letters, and names are often left in Latin script.
  if (2 * (han + kana) <= other_letters) return BleuTokenizer::mteval_13a;
  return 10 * kana > han ? BleuTokenizer::character : BleuTokenizer::chinese;
}

bool has_subword_marks(std::string_view line) {
  const auto has = [&](std::string_view mark) { return line.find(mark) != std::string_view::npos; };
  return has("@@ ") || has("▁") || has(" ##") || has("￭");
}

bool ends_in_detached_stop(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \t") + 1).ends_with(" .");
}

}  // namespace

BleuTokenizer default_tokenizer(std::string_view language, std::span<const Lines> references) {
  const Text code = lowercase(to_code_points(language.substr(0, language.find_first_of("-_"))));
  if (code == U"zh" || code == U"zho" || code == U"cmn" || code == U"yue")
    return BleuTokenizer::chinese;
  if (code == U"ja" || code == U"jpn") return BleuTokenizer::character;
  return tokenizer_for_script(references.front());
}

std::optional<std::string_view> leftover_preprocessing(const Lines& hypotheses) {
  const auto is_common = [&](const auto& sign) {
    const auto lines = std::ranges::count_if(hypotheses, sign);
    return lines >= 100 || 5 * lines > std::ssize(hypotheses);
  };
  if (is_common(has_subword_marks)) return "split into subwords";
  if (is_common(ends_in_detached_stop)) return "tokenised";
  return std::nullopt;
}

}  // namespace tolk::metrics
