// Pairs from JSON Lines: {"en": ..., "de": ...}, or that under "translation".
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "corpus/readers/labels.h"
#include "corpus/readers/readers.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Anything but an object if the line is not one.
nlohmann::json parse_record(const std::string& line) {
  bool too_deep = false;
  const auto watch_depth = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    too_deep |= depth > kMaxNesting;
    return !too_deep;
  };
  nlohmann::json record = nlohmann::json::parse(line, watch_depth, /*allow_exceptions=*/false);
  if (too_deep) return nullptr;
  const auto inner = record.find("translation");
  return std::move(inner != record.end() && inner->is_object() ? *inner : record);
}

// Refuses a row number that was taken for a language, beside another key that was not.
void check_has_text(const nlohmann::json& record, const Labels& keys, const Sides& sides,
                    const std::string& place, const Reading& reading) {
  const auto text = [&](size_t side) { return record[keys[side]].get<std::string>(); };
  if (keys.size() == 2 || !has_letters(text(sides[0]) + text(sides[1]))) return;
  for (const size_t side : sides) {
    if (reading.may_be_row_number(keys[side]) && !text(side).empty() && !has_letters(text(side))) {
      refuse("{}: the key '{}' has no words; choose two of ({}) with {}A,B", place, keys[side],
             list_labels(keys), reading.option("columns"));
    }
  }
}

}  // namespace

void read_json_lines(LineReader& lines, const CorpusOptions& corpus, const Reading& reading,
                     const PairSink& sink) {
  const Labels named = named_columns(corpus);
  // Most files have the same keys on every line, so the choice among them is kept.
  Labels keys;
  std::optional<Sides> sides;
  bool found_any = false;
  while (const auto line = lines.next_unchecked()) {
    if (is_blank(*line)) continue;
    RawPair pair{.source = {}, .target = {}, .line = lines.lines_read(), .flaw = Flaw::incomplete};
    if (const nlohmann::json record = parse_record(*line); record.is_object()) {
      Labels own_keys;
      for (const auto& [key, value] : record.items()) {
        if (value.is_string()) own_keys.push_back(key);
      }
      if (own_keys != keys) {
        keys = std::move(own_keys);
        sides = find_sides(keys, named, reading, fmt::format("{}:{}", lines.name(), pair.line));
      }
      if (sides) pair = {record[keys[sides->front()]], record[keys[sides->back()]], pair.line};
      if (sides && !found_any && named.empty())
        check_has_text(record, keys, *sides, fmt::format("{}:{}", lines.name(), pair.line),
                       reading);
      found_any |= sides.has_value();
    } else {
      pair.flaw = is_valid_utf8(*line) ? Flaw::bad_json : Flaw::bad_bytes;
    }
    sink(std::move(pair));
  }
  if (!found_any && !keys.empty()) {
    refuse("{}:{}: choose two of the keys ({}) with --langs or {}A,B", lines.name(),
           lines.lines_read(), list_labels(keys), reading.option("columns"));
  }
}

}  // namespace tolk
