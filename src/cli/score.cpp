#include <fmt/ranges.h>

#include <charconv>
#include <random>

#include "base/error.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/score_output.h"
#include "corpus/datasets.h"
#include "metrics/accuracy.h"
#include "metrics/brackets.h"
#include "metrics/diagnosis.h"
#include "metrics/ter.h"
#include "text/lines.h"

namespace tolk::cli {
namespace {

using namespace metrics;

void check_mode(const ScoreOptions& options, size_t systems) {
  if (options.sentence_level && (systems > 1 || options.metrics.size() > 1)) {
    refuse("--sentence-level takes one system and one metric");
  }
  if (options.sentence_level && (options.confidence || options.paired())) {
    refuse("--sentence-level cannot be combined with --confidence or a paired test");
  }
  if (options.paired() && systems < 2)
    refuse("a paired test needs two systems or more: -i BASELINE OTHER ...");
  if (options.confidence && systems > 1)
    refuse("--confidence takes one system; use --paired-bs for several");
}

BleuTokenizer choose_tokenizer(const ScoreInput& input, const ScoreOptions& options) {
  const BleuTokenizer fitting = default_tokenizer(options.target_language, input.references);
  const BleuTokenizer chosen = options.tokenizer.value_or(fitting);
  if (fitting != BleuTokenizer::mteval_13a) {
    const std::string_view language = fitting == BleuTokenizer::chinese ? "Chinese" : "Japanese";
    if (chosen != BleuTokenizer::chinese && chosen != BleuTokenizer::character) {
      log::warn("-tok {} does not split {} into words; try -tok {}", name_of(chosen), language,
                name_of(fitting));
    } else if (!options.tokenizer && !options.quiet) {
      log::info("The target is {}, so BLEU uses -tok {}", language, name_of(chosen));
    }
  } else if (chosen != BleuTokenizer::character &&
             lacks_word_spaces(options.target_language, input.references)) {
    log::warn(
        "the target has no spaces between words, so BLEU by -tok {} says little; try -tok char",
        name_of(chosen));
  } else if (options.target_language == "ko" && !options.tokenizer) {
    log::warn("BLEU uses -tok 13a for Korean, and so differs from sacreBLEU's with ko-mecab");
  }
  return chosen;
}

void warn_of_preprocessing(const ScoreInput& input, const ScoreOptions& options) {
  if (options.force || std::ranges::count(options.metrics, "brackets") > 0) return;
  for (const System& system : input.systems) {
    if (const auto state = leftover_preprocessing(system.lines)) {
      log::warn("{} looks {}; published scores are of plain text (--force hides this warning)",
                options.systems.empty() ? "the input" : system.name, *state);
      return;
    }
  }
}

// In sacreBLEU's order: as given for a paired test, and otherwise by name.
std::vector<Metric> choose_metrics(const ScoreInput& input, ScoreOptions options) {
  if (!options.paired()) std::ranges::sort(options.metrics);
  std::vector<Metric> chosen;
  for (auto name = options.metrics.begin(); name != options.metrics.end(); ++name) {
    if (std::find(options.metrics.begin(), name, *name) != name) continue;
    if (*name == "bleu") {
      options.bleu.tokenizer = choose_tokenizer(input, options);
      chosen.push_back(bleu(options.bleu));
    } else if (*name == "brackets") {
      chosen.push_back(brackets());
    } else {
      chosen.push_back(*name == "chrf" ? chrf(options.chrf) : ter(options.ter));
    }
  }
  return chosen;
}

uint64_t parse_seed(const std::string& text) {
  if (text == "none") return std::random_device()();
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || *end != '\0')
    refuse("SACREBLEU_SEED is {}; set it to a whole number or to none", text);
  return seed;
}

Score score_of(const Metric& metric, const Counts& counts) {
  return {.value = metric.score(counts), .details = metric.details(counts)};
}

// Adds intervals and p-values, and returns what the signature says of them.
Signature resample(const Metric& metric, std::span<const std::vector<Counts>> systems,
                   const ScoreOptions& options, std::vector<Score>& scores) {
  if (!options.confidence && !options.paired()) return {};
  const uint64_t seed = parse_seed(options.seed);
  if (options.paired_randomization) {
    const int trials = options.randomization_trials;
    for (size_t i = 1; i < systems.size(); ++i) {
      scores[i].p_value = randomization_p_value(metric, systems[0], systems[i], trials, seed);
    }
    return {{"ar", "ar", std::to_string(trials)}, {"seed", "rs", options.seed}};
  }
  const int samples = options.confidence ? options.confidence_samples : options.bootstrap_samples;
  const Bootstrap baseline = bootstrap(metric, systems[0], samples, seed);
  scores[0].interval = confidence_interval(baseline);
  for (size_t i = 1; i < systems.size(); ++i) {
    const Bootstrap system = bootstrap(metric, systems[i], samples, seed);
    scores[i].interval = confidence_interval(system);
    scores[i].p_value = bootstrap_p_value(baseline, system);
  }
  return {{"bs", "bs", std::to_string(samples)}, {"seed", "rs", options.seed}};
}

ScoreColumn measure(const Metric& metric, const ScoreInput& input, const ScoreOptions& options) {
  std::vector<std::vector<Counts>> systems;
  std::vector<Score> scores;
  for (const System& system : input.systems) {
    const auto& segments =
        systems.emplace_back(count_segments(metric, system.lines, input.references));
    if (options.sentence_level) {
      for (const Counts& counts : segments) scores.push_back(score_of(metric, counts));
    } else {
      scores.push_back(score_of(metric, total(segments)));
    }
  }
  const Signature resampling = resample(metric, systems, options, scores);
  return {.name = metric.name,
          .signature = make_signature(input.references.size(), metric.settings, resampling),
          .scores = std::move(scores)};
}

void echo(const std::vector<fs::path>& files) {
  const auto sides = read_aligned(files);
  for (size_t line = 0; line < sides.front().size(); ++line) {
    for (size_t i = 0; i < sides.size(); ++i)
      fmt::print("{}{}", sides[i][line], i + 1 < sides.size() ? '\t' : '\n');
  }
}

void run_score(ScoreOptions options) {
  if (options.lists_test_sets) return fmt::print("{}\n", fmt::join(known_test_sets(), "\n"));
  if (!options.test_set.empty()) {
    const auto [source, reference] = locate_test_set(options.test_set, options.language_pair);
    if (options.test_set == "wmt14" && options.language_pair.find("de") != std::string::npos) {
      log::warn(
          "wmt14 has all 3,003 lines here, as sacreBLEU's wmt14/full has; its wmt14 has a subset");
    }
    options.references = {reference};
    std::vector<fs::path> files;
    files.reserve(options.echo.size());
    for (const std::string& side : options.echo)
      files.push_back(side == "src" ? source : reference);
    if (!files.empty()) return echo(files);
  }
  ScoreInput input = read_score_input(options);
  if (options.markup) {
    for (Lines& lines : input.references) lines = without_markup(lines);
    for (System& system : input.systems) system.lines = without_markup(system.lines);
  } else if (!options.force && is_full_of_markup(input.references.front())) {
    log::warn("{}", kMarkupWarning);
  }
  check_mode(options, input.systems.size());
  warn_of_preprocessing(input, options);
  std::vector<ScoreColumn> columns;
  for (const Metric& metric : choose_metrics(input, options))
    columns.push_back(measure(metric, input, options));
  if (options.sentence_level) {
    print_sentences(columns.front(), options);
  } else if (input.systems.size() == 1) {
    print_one_system(columns, options);
  } else {
    print_systems(input.systems, columns, options);
  }
}

}  // namespace

void add_score(CLI::App& app) {
  // The arguments pass through untouched, since sacreBLEU's flags need a parser of their own.
  CLI::App* command = app.add_subcommand("score", "Score translations: BLEU, chrF and TER");
  command->prefix_command()->fallthrough(false)->set_help_flag();
  command->callback([command] {
    if (const auto options = parse_score_options(command->remaining())) run_score(*options);
  });
}

}  // namespace tolk::cli
