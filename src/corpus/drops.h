#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tolk {

constexpr const char* kTooLong = "too long (data.max_tokens)";
constexpr const char* kDuplicate = "repeating an earlier pair (data.drop_duplicates)";
constexpr const char* kUntranslated = "untranslated (data.drop_untranslated)";

// A pair, and where it comes from.
struct PairView {
  std::string_view source;
  std::string_view target;
  int corpus = 0;  // among DataOptions::training_corpora()
  int64_t line = 0;
};

// Pairs that were left out, by reason.
struct Drops {
  struct Sample {
    int corpus = 0;
    int64_t line = 0;
    std::string source;  // shortened
    std::string target;
  };
  struct Reason {
    int64_t count = 0;
    std::vector<Sample> first;
  };

  std::map<std::string, Reason> reasons;

  void count(const std::string& reason, const PairView& pair);
  void add(const Drops& later);
  int64_t total() const;
  std::string describe() const;  // "2 with an empty side, 1 too long"
};

// For pairs that an option would drop: "22 duplicate pairs were kept (data.drop_duplicates)".
std::string describe_kept(const std::string& reason, int64_t count);

}  // namespace tolk
