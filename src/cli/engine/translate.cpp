#include <unistd.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "text/lines.h"

namespace tolk::cli {
namespace {

struct TranslateArguments {
  TranslatorArguments translator;
  std::string input = "-";
  std::string output = "-";
  bool json = false;
};

// Waits for one line, and then takes those that are there already: a file is translated in full
// batches, and someone who writes a line and waits gets an answer.
std::vector<std::string> take_ready_lines(LineReader& input) {
  constexpr size_t kMostLines = 4096;
  constexpr size_t kMostBytes = 1 << 20;
  std::vector<std::string> lines;
  size_t bytes = 0;
  while (auto line = input.next()) {
    bytes += line->size();
    lines.push_back(std::move(*line));
    if (lines.size() == kMostLines || bytes > kMostBytes || !input.ready()) break;
  }
  return lines;
}

void translate(const TranslateArguments& arguments) {
  Output output(arguments.output);
  LineReader input(arguments.input, arguments.translator.encoding);
  const Translator translator = arguments.translator.load();
  if (arguments.input == "-" && isatty(STDIN_FILENO) != 0) {
    log::info("Type a sentence and press Enter. Ctrl-D ends.");
  }
  for (auto lines = take_ready_lines(input); !lines.empty(); lines = take_ready_lines(input)) {
    const std::vector<Translation> translations = translator.translate(lines);
    std::string text;
    for (size_t i = 0; i < lines.size(); ++i) {
      const auto& [translation, score] = translations[i];
      text += arguments.json ? nlohmann::ordered_json{{"source", lines[i]},
                                                      {"translation", translation},
                                                      {"score", score}}
                                   .dump()
                             : translation;
      text += '\n';
    }
    output.write(text);
  }
  output.commit();
}

}  // namespace

void add_translate(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kTranslate.name, kTranslate.summary);
  const auto arguments = std::make_shared<TranslateArguments>();
  command->add_option("-i,--input", arguments->input,
                      "Text to translate, by default standard input");
  command->add_option("-o,--output", arguments->output,
                      "Where to write, by default standard output");
  command->add_flag("--json", arguments->json,
                    "Write an object with source, translation and score for each line");
  arguments->translator.add_to(*command);
  command->callback([arguments] { translate(*arguments); });
}

}  // namespace tolk::cli
