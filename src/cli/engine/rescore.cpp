#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/output.h"
#include "base/plural.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "store/run_files.h"
#include "text/lines.h"
#include "text/unicode.h"
#include "translate/pair_scores.h"

namespace tolk::cli {
namespace {

struct RescoreArguments {
  TranslatorArguments translator;
  std::string source;
  std::string target;
  std::string output = "-";
  bool json = false;
};

// The sources and the targets of the next pairs.
std::array<std::vector<std::string>, 2> read_some_pairs(AlignedReader& input) {
  constexpr size_t kMostPairs = 256;
  std::array<std::vector<std::string>, 2> sides;
  while (sides[0].size() < kMostPairs) {
    auto pair = input.next_unchecked();
    if (!pair) break;
    for (size_t side = 0; side < sides.size(); ++side) {
      if (!is_valid_utf8(pair->at(side)))
        refuse_encoding(input.file(side).name(), input.file(side).lines_read());
      sides[side].push_back(std::move(pair->at(side)));
    }
  }
  return sides;
}

std::string format_score(const PairScore& score, const RescoreArguments& arguments, double alpha) {
  const double log_prob = score.tokens > 0 ? score.log_prob : -HUGE_VAL;
  if (!arguments.json) return fmt::format("{:.4f}\n", log_prob);
  const nlohmann::ordered_json json{{"log_prob", log_prob},
                                    {"tokens", score.tokens},
                                    {"score", log_prob / length_penalty(score.tokens, alpha)}};
  return json.dump() + '\n';
}

void rescore(const RescoreArguments& arguments) {
  check_is_not_stored(arguments.output);
  Output output(arguments.output, {arguments.source, arguments.target});
  AlignedReader input({Path(arguments.source), Path(arguments.target)},
                      arguments.translator.setup.encoding);
  auto sides = read_some_pairs(input);
  const TextTranslator model = arguments.translator.load();
  int64_t too_long = 0;
  for (; !sides[0].empty(); sides = read_some_pairs(input)) {
    std::string text;
    for (const PairScore& score : score_pairs(model, sides[0], sides[1])) {
      text += format_score(score, arguments, model.config().decoding.length_penalty);
      too_long += score.tokens == 0 ? 1 : 0;
    }
    output.write(text);
  }
  output.commit();
  if (too_long > 0) {
    log::warn("no score for {} with a side of more than {} subwords", counted(too_long, "pair"),
              model.ensemble().max_length());
  }
}

}  // namespace

void add_rescore(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kRescore.name, kRescore.summary);
  const auto arguments = std::make_shared<RescoreArguments>();
  command->add_option("--src", arguments->source, "Source text")->required();
  command->add_option("--tgt", arguments->target, "A translation of each line")->required();
  command->add_option("-o,--output", arguments->output,
                      "Where to write, by default standard output");
  command->add_flag("--json", arguments->json,
                    "Write log_prob, tokens and the search's score for each pair");
  arguments->translator.add_model(*command);
  arguments->translator.add_engine(*command);
  command->callback([arguments] { rescore(*arguments); });
}

}  // namespace tolk::cli
