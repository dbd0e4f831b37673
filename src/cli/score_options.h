#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/bleu.h"
#include "metrics/chrf.h"

namespace tolk::cli {

struct ScoreOptions {
  std::vector<std::string> references;
  std::vector<std::string> systems;  // none for standard input
  size_t references_per_line = 1;
  std::string encoding;
  std::string language_pair;
  std::string target_language;
  std::string test_set;           // in place of the references
  std::vector<std::string> echo;  // its sides to print, in place of scoring
  bool lists_test_sets = false;

  std::vector<std::string> metrics = {"bleu"};
  std::optional<metrics::BleuTokenizer> tokenizer;  // none to choose it by the language
  metrics::BleuOptions bleu;
  metrics::ChrfOptions chrf;
  metrics::TercomOptions ter;
  bool sentence_level = false;
  bool markup = false;

  bool confidence = false;
  bool paired_bootstrap = false;
  bool paired_randomization = false;
  int confidence_samples = 1000;
  int bootstrap_samples = 1000;
  int randomization_trials = 10000;
  std::string seed = "12345";  // or "none"

  std::string format = "json";
  int width = 1;
  bool score_only = false;
  bool short_signature = false;
  bool quiet = false;
  bool force = false;

  bool paired() const { return paired_bootstrap || paired_randomization; }
};

// Reads sacreBLEU's flags. Returns nothing if all they ask for, help or the version, is done.
std::optional<ScoreOptions> parse_score_options(std::vector<std::string> arguments);

}  // namespace tolk::cli
