#include "metrics/diagnosis.h"

#include <array>
#include <mutex>

#include "base/log.h"
#include "text/unicode.h"

namespace tolk::metrics {
namespace {

constexpr auto kHan = std::to_array<CharacterRange>(
    {{0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x323AF}});
constexpr auto kKana = std::to_array<CharacterRange>({{0x3041, 0x30FA}, {0xFF66, 0xFF9D}});
constexpr auto kSoutheastAsian =
    std::to_array<CharacterRange>({{0x0E00, 0x0EFF}, {0x1000, 0x109F}, {0x1780, 0x17FF}});

Text sample_of(const Lines& lines) {
  constexpr size_t kSampledLines = 200;
  Text sample;
  for (size_t i = 0; i < lines.size(); i += 1 + (lines.size() / kSampledLines))
    sample += to_code_points(lines[i]);
  return sample;
}

Text bare_code(std::string_view language) {
  return lowercase(to_code_points(language.substr(0, language.find_first_of("-_"))));
}

BleuTokenizer tokenizer_for_script(const Lines& lines) {
  size_t han = 0;
  size_t kana = 0;
  size_t other_letters = 0;
  for (const char32_t c : sample_of(lines)) {
    if (is_in(kHan, c)) {
      ++han;
    } else if (is_in(kKana, c)) {
      ++kana;
    } else if (general_category(c) == 'L') {
      ++other_letters;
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
  const Text code = bare_code(language);
  if (code == U"zh" || code == U"zho" || code == U"cmn" || code == U"yue")
    return BleuTokenizer::chinese;
  if (code == U"ja" || code == U"jpn") return BleuTokenizer::character;
  return tokenizer_for_script(references.front());
}

bool lacks_word_spaces(std::string_view language, std::span<const Lines> references) {
  constexpr std::array<std::u32string_view, 8> kCodes{U"th", U"tha", U"km", U"khm",
                                                      U"lo", U"lao", U"my", U"mya"};
  if (std::ranges::count(kCodes, bare_code(language)) > 0) return true;
  int64_t lead = 0;
  for (const char32_t c : sample_of(references.front())) {
    if (general_category(c) == 'L') lead += is_in(kSoutheastAsian, c) ? 1 : -1;
  }
  return lead > 0;
}

BleuTokenizer fitting_tokenizer(std::string_view language, std::span<const Lines> references) {
  if (!lacks_word_spaces(language, references)) return default_tokenizer(language, references);
  static std::once_flag said;
  std::call_once(
      said, [] { log::info("The target has no spaces between words, so BLEU uses -tok char"); });
  return BleuTokenizer::character;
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
