#include "cli/engine/translate_output.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/log.h"
#include "base/plural.h"
#include "cli/engine/arguments.h"

namespace tolk::cli {
namespace {

std::string text_of(const MarkedText& marked, const LineFormat& format) {
  return format.markup ? marked.write(escape_markup) : marked.text;
}

nlohmann::ordered_json to_json(const Segment& segment, const Translation& translation,
                               const LineFormat& format) {
  nlohmann::ordered_json json{{"translation", text_of(translation, format)},
                              {"score", translation.score},
                              {"alignment", translation.alignment},
                              {"subword_alignment", nlohmann::ordered_json::array()},
                              {"warnings", nlohmann::ordered_json::array()}};
  const std::vector<size_t> from = character_offsets(segment.text);
  const std::vector<size_t> to = character_offsets(translation.text);
  const auto at = [](const std::vector<size_t>& offsets, size_t byte) {
    return std::ranges::lower_bound(offsets, byte) - offsets.begin();
  };
  for (const auto& [source, target, share] : translation.links)
    json["subword_alignment"].push_back(
        {at(from, source.begin), at(from, source.end), at(to, target.begin), at(to, target.end)});
  for (const Warning warning : translation.warnings) json["warnings"].push_back(name_of(warning));
  if (format.markup) json["aligned_text"] = {segment.text, translation.text};
  if (translation.has(Warning::capped)) json["capped"] = true;
  return json;
}

}  // namespace

std::string format_result(const Segment& segment, const SegmentResult& result,
                          const LineFormat& format) {
  if (format.json) {
    nlohmann::ordered_json json{{"source", text_of({segment.text, segment.tags}, format)}};
    json.update(to_json(segment, result.translations.front(), format));
    if (format.n_best > 0) {
      for (const Translation& one : result.translations)
        json["n_best"].push_back(to_json(segment, one, format));
    }
    return json.dump() + '\n';
  }
  if (format.n_best == 0) return text_of(result.translations.front(), format) + '\n';
  std::string text;
  for (const Translation& one : result.translations)
    text +=
        fmt::format("{} ||| {} ||| {:.4f}\n", segment.number - 1, text_of(one, format), one.score);
  return text;
}

Tally::Tally(const TextTranslator& translator, bool as_json)
    : translator_(translator), as_json_(as_json), loading_seconds_(process_seconds()) {}

void Tally::add(const Segment& segment, const SegmentResult& result) {
  const Translation& best = result.translations.front();
  if (best.has(Warning::capped) && count(Warning::capped) == 0 && !as_json_)
    warn_of_length_cap(fmt::format("the translation of line {}", segment.number), translator_);
  ++segments_;
  steps_ += result.steps;
  flagged_ += best.warnings.empty() ? 0 : 1;
  for (const Warning warning : best.warnings) ++warnings_[warning];
}

void Tally::report(std::string_view unit) const {
  if (as_json_) {
    nlohmann::ordered_json json{{"lines", segments_},
                                {"loading_seconds", loading_seconds_},
                                {"seconds", process_seconds() - loading_seconds_},
                                {"decoder_steps", steps_},
                                {"capped_lines", count(Warning::capped)},
                                {"warnings", nlohmann::ordered_json::object()}};
    for (const auto& [warning, segments] : warnings_) json["warnings"][name_of(warning)] = segments;
    return log::info("{}", json.dump());
  }
  constexpr std::array kLabels{"changed numbers", "the length cap", "repetition",
                               "untranslated text", "a placeholder's place"};
  std::vector<std::string> reasons;
  reasons.reserve(warnings_.size());
  for (const auto& [warning, segments] : warnings_)
    reasons.push_back(fmt::format("{} for {}", segments, kLabels.at(static_cast<size_t>(warning))));
  if (flagged_ == 0) return;
  log::info("Check {} of {}: {}. --json marks them", flagged_, counted(segments_, unit),
            fmt::join(reasons, ", "));
}

}  // namespace tolk::cli
