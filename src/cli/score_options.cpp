#include "cli/score_options.h"

#include <fmt/ranges.h>

#include <cstdlib>
#include <map>

#include "base/error.h"
#include "cli/program.h"

namespace tolk::cli {
namespace {

// CLI11 cannot have both -l and -lc, so the short names of several letters are spelt out first.
const std::map<std::string, std::string>& long_names() {
  static const std::map<std::string, std::string> names = {
      {"-nr", "--num-refs"},        {"-sl", "--sentence-level"}, {"-sv", "--smooth-value"},
      {"-tok", "--tokenize"},       {"-lc", "--lowercase"},      {"-cc", "--chrf-char-order"},
      {"-cw", "--chrf-word-order"}, {"-ci", "--confidence"},     {"-cin", "--confidence-n"},
      {"-par", "--paired-ar"},      {"-pbs", "--paired-bs"},     {"-parn", "--paired-ar-n"},
      {"-pbsn", "--paired-bs-n"},   {"-sh", "--short"},          {"-nc", "--no-color"},
      {"-e", "--encoding"}};
  return names;
}

constexpr auto kTestSetFlags = std::to_array<std::string_view>(
    {"--download", "--cite", "--citation", "-ol", "--origlang", "--subset", "-d", "--detail"});

void spell_out(std::string& argument) {
  const std::string name = argument.substr(0, argument.find('='));
  if (std::ranges::count(kTestSetFlags, name) > 0) {
    refuse("{} is not supported, as tolk has only the text of its test sets; see tolk score --list",
           name);
  }
  if (long_names().contains(name)) argument.replace(0, name.size(), long_names().at(name));
}

void name_short_forms_in_help(CLI::App& app) {
  for (const auto& [short_name, long_name] : long_names()) {
    CLI::Option* option = app.get_option(long_name);
    option->description(fmt::format("{} ({})", option->get_description(), short_name));
  }
}

// An option whose value is one of `names`, which are in the order of the enumeration.
template <typename Enum>
void add_choice(CLI::App& app, const std::string& flag, auto& target,
                std::span<const std::string_view> names, const std::string& description) {
  const auto choose = [&target, flag, names](const std::string& name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
      refuse("{} {} is not supported; use one of {}", flag, name, fmt::join(names, ", "));
    target = static_cast<Enum>(found - names.begin());
  };
  app.add_option_function<std::string>(flag, choose, description)
      ->type_name(fmt::format("{{{}}}", fmt::join(names, ",")));
}

void add_input_options(CLI::App& app, ScoreOptions& o) {
  app.add_option("references", o.references, "Reference files; name them before -i and -m");
  app.add_option("-t,--test-set", o.test_set,
                 "In place of references, a test set such as wmt14; needs -l")
      ->excludes("references");
  app.add_flag("--list", o.lists_test_sets, "List the test sets");
  app.add_option("--echo", o.echo, "Print these sides of the test set")
      ->check(CLI::IsMember({"src", "ref"}))
      ->needs("-t");
  app.add_option("-i,--input", o.systems, "One file for each system; without it, standard input");
  app.add_option("--num-refs", o.references_per_line, "Tab-separated references on each line")
      ->check(CLI::Range(1, 1000));
  add_encoding_option(app, o.encoding);
  const auto set_target = [&o](const std::string& pair) {
    const size_t dash = pair.find('-');
    if (dash == std::string::npos) refuse("-l {}: name both languages, as in -l en-de", pair);
    o.language_pair = pair;
    o.target_language = pair.substr(dash + 1);
  };
  app.add_option_function<std::string>("-l,--language-pair", set_target,
                                       "As in en-zh; chooses BLEU's tokenizer");
  app.add_option("-m,--metrics", o.metrics, "Default: bleu")
      ->check(CLI::IsMember({"bleu", "chrf", "ter", "brackets"}));
  app.add_flag("--sentence-level", o.sentence_level, "Score each line");
  app.add_flag("--markup", o.markup,
               "The lines are XML or HTML; score their text without the tags");
}

void add_metric_options(CLI::App& app, ScoreOptions& o) {
  app.option_defaults()->group("BLEU")->always_capture_default();
  add_choice<metrics::BleuTokenizer>(app, "--tokenize", o.tokenizer, metrics::kTokenizerNames,
                                     "Default: zh for Chinese, char for Japanese, else 13a");
  app.add_flag("--lowercase", o.bleu.lowercase, "Ignore case");
  add_choice<metrics::Smoothing>(app, "-s,--smooth-method", o.bleu.smoothing,
                                 metrics::kSmoothingNames, "Default: exp");
  app.add_option("--smooth-value", o.bleu.smoothing_value, "Default: 0.1 for floor, 1 for add-k")
      ->check(CLI::Range(0.0, 1000.0));
  app.add_flag("--force", o.force, "Do not warn of tokenised input");

  app.option_defaults()->group("chrF");
  app.add_option("--chrf-char-order", o.chrf.character_order, "Longest character n-gram")
      ->check(CLI::Range(0, 100));
  app.add_option("--chrf-word-order", o.chrf.word_order, "Longest word n-gram; 2 gives chrF++")
      ->check(CLI::Range(0, 100));
  app.add_option("--chrf-beta", o.chrf.beta, "Weight of recall against precision")
      ->check(CLI::Range(0, 100));
  app.add_flag("--chrf-whitespace", o.chrf.whitespace, "Count spaces as characters");
  app.add_flag("--chrf-lowercase", o.chrf.lowercase, "Ignore case");
  app.add_flag("--chrf-eps-smoothing", o.chrf.epsilon_smoothing, "Average the orders' F-scores");

  app.option_defaults()->group("TER");
  app.add_flag("--ter-case-sensitive", o.ter.case_sensitive, "Keep case");
  app.add_flag("--ter-normalized", o.ter.normalized, "Set punctuation apart");
  app.add_flag("--ter-no-punct", o.ter.no_punctuation, "Drop punctuation");
  app.add_flag("--ter-asian-support", o.ter.asian_support,
               "Extend those two to Chinese and Japanese");
}

void add_significance_options(CLI::App& app, ScoreOptions& o) {
  const CLI::Range samples(1, 10'000'000);
  app.option_defaults()->group("Significance");
  app.add_flag("--confidence", o.confidence, "Give one system's 95% bootstrap interval");
  app.add_option("--confidence-n", o.confidence_samples, "Its resamples")->check(samples);
  app.add_flag("--paired-bs", o.paired_bootstrap, "Test against the first system by bootstrap");
  app.add_option("--paired-bs-n", o.bootstrap_samples, "Its resamples")->check(samples);
  app.add_flag("--paired-ar", o.paired_randomization, "Test by approximate randomisation")
      ->excludes("--paired-bs");
  app.add_option("--paired-ar-n", o.randomization_trials, "Its trials")->check(samples);
  app.add_option("-j,--paired-jobs", "Accepted, without effect")->type_name("INT");
}

void add_output_options(CLI::App& app, ScoreOptions& o) {
  app.option_defaults()->group("Output");
  app.add_option("-f,--format", o.format, "latex is for several systems")
      ->check(CLI::IsMember({"json", "text", "latex"}));
  app.add_option("-w,--width", o.width, "Decimals")->check(CLI::Range(0, 30));
  app.add_flag("-b,--score-only", o.score_only, "Print only the score");
  app.add_flag("--short", o.short_signature, "Shorten the signature");
  app.add_flag("-q,--quiet", o.quiet, "Print warnings only");
  app.add_flag("--no-color", "Accepted; the output has no colour");
  app.add_flag("--verbose")->group("");
}

void read_environment(ScoreOptions& options) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return CLI::ignore_case(value == nullptr ? "" : value);
  };
  const std::string format = variable("SACREBLEU_FORMAT");
  if (format == "json" || format == "text" || format == "latex") options.format = format;
  if (const std::string seed = variable("SACREBLEU_SEED"); !seed.empty()) options.seed = seed;
}

}  // namespace

std::optional<ScoreOptions> parse_score_options(std::vector<std::string> arguments) {
  ScoreOptions options;
  CLI::App app("Score translations against references, with sacreBLEU's flags.", "tolk score");
  app.set_version_flag("-V,--version", "tolk " TOLK_VERSION);
  add_input_options(app, options);
  add_metric_options(app, options);
  add_significance_options(app, options);
  add_output_options(app, options);
  name_short_forms_in_help(app);

  std::ranges::for_each(arguments, spell_out);
  std::ranges::reverse(arguments);  // CLI11 reads from the back
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  }
  if (options.references.empty() && options.test_set.empty() && !options.lists_test_sets) {
    refuse("name a reference file, or a test set with -t; see tolk score --help");
  }
  if (!options.test_set.empty() && options.language_pair.empty())
    refuse("-t needs a language pair, as in -l en-de");
  if (options.chrf.character_order + options.chrf.word_order == 0) {
    refuse("--chrf-char-order and --chrf-word-order cannot both be 0");
  }
  options.bleu.effective_order = options.sentence_level;
  read_environment(options);
  return options;
}

}  // namespace tolk::cli
