#pragma once

#include "corpus/parallel_text.h"
#include "corpus/spool.h"

namespace tolk {

struct CorpusSize {
  double source_bytes = 0;
  double target_bytes = 0;
  int characters = 0;  // distinct ones
};

// What is known of the training text before there is a tokenizer.
struct Survey {
  int64_t pairs = 0;
  CorpusSize size;
  std::string source_checksum;
  std::string target_checksum;
  ParallelText held_out;
  Drops drops;
  Drops warnings;  // kept, though an option would drop them
  std::vector<std::string> symptoms;
};

// Fills in the counts and the checksums.
void measure(const Spool& text, Survey& survey);

// "9 pairs (source 1a2b3c4d, target ..., validation ...)". It changes when the text does.
std::string fingerprint_of(const Survey& survey, const ParallelText& valid);

// What differs between two fingerprints, in words.
std::string describe_change(const std::string& before, const std::string& after);

}  // namespace tolk
