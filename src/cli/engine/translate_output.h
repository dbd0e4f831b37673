#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "translate/text_translator.h"

// What `tolk translate` prints of its results.
namespace tolk::cli {

struct LineFormat {
  bool json = false;
  bool markup = false;
  int n_best = 0;
};

std::string format_result(const Segment& segment, const SegmentResult& result,
                          const LineFormat& format);

// Counts what the user should know of when all is translated.
class Tally {
 public:
  // With `as_json`, it says nothing until the end, and that as JSON.
  Tally(const TextTranslator& translator, bool as_json);

  void add(const Segment& segment, const SegmentResult& result);
  void report(std::string_view unit) const;

 private:
  int64_t count(Warning warning) const {
    return warnings_.contains(warning) ? warnings_.at(warning) : 0;
  }

  const TextTranslator& translator_;
  bool as_json_;
  double loading_seconds_;
  int64_t segments_ = 0;
  int64_t steps_ = 0;
  int64_t flagged_ = 0;
  std::map<Warning, int64_t> warnings_;
};

}  // namespace tolk::cli
