#include <unistd.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <regex>

#include "base/clock.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "store/run_files.h"
#include "text/lines.h"
#include "text/unicode.h"

namespace tolk::cli {
namespace {

struct TranslateArguments {
  TranslatorArguments translator;
  std::string input = "-";
  std::optional<std::string> text;
  std::string output = "-";
  std::string prefix;
  std::string prefix_file;
  int n_best = 0;
  bool json = false;
  bool statistics = false;
};

class Input {
 public:
  explicit Input(const TranslateArguments& arguments)
      : lines_(arguments.text ? in_memory(*arguments.text) : arguments.input,
               arguments.translator.setup.encoding),
        prefix_(arguments.prefix) {
    if (!arguments.prefix_file.empty()) {
      prefixes_.emplace(arguments.prefix_file, arguments.translator.setup.encoding);
    }
  }

  // Waits for one line, and then takes those that are there already: a file is translated in full
  // batches, and someone who writes a line and waits gets an answer.
  std::vector<Segment> take_ready() {
    constexpr size_t kMostLines = 4096;
    constexpr size_t kMostBytes = 1 << 20;
    std::vector<Segment> lines;
    size_t bytes = 0;
    while (auto text = lines_.next()) {
      const Segment& line =
          lines.emplace_back(std::move(*text), lines_.lines_read(), next_prefix());
      bytes += line.text.size() + line.prefix.size();
      if (lines.size() == kMostLines || bytes > kMostBytes || !lines_.ready()) break;
    }
    while (lines.empty() && prefixes_) {
      const auto extra = prefixes_->next();
      if (!extra) break;
      if (!extra->empty())
        refuse("{}: has more than the {} lines of the input", prefixes_->name(),
               lines_.lines_read());
    }
    return lines;
  }

  int64_t lines_read() const { return lines_.lines_read(); }

 private:
  // As a file, so that it is read like any other input.
  std::string in_memory(const std::string& text) {
    if (!is_valid_utf8(text)) refuse("--text is not valid UTF-8");
    text_.emplace(File::temporary(temporary_folder()))
        .write(text.ends_with('\n') ? text : text + '\n');
    return fmt::format("/proc/self/fd/{}", text_->descriptor());
  }

  std::string next_prefix() {
    if (!prefixes_) return prefix_;
    if (auto prefix = prefixes_->next()) return std::move(*prefix);
    refuse("{}: has {} lines, and the input has more", prefixes_->name(), prefixes_->lines_read());
  }

  std::optional<File> text_;
  LineReader lines_;
  std::string prefix_;
  std::optional<LineReader> prefixes_;
};

nlohmann::ordered_json to_json(const Translation& translation) {
  nlohmann::ordered_json json{{"translation", translation.text},
                              {"score", translation.score},
                              {"alignment", translation.alignment}};
  if (translation.is_capped) json["capped"] = true;
  return json;
}

std::string format_result(const Segment& line, const SegmentResult& result,
                          const TranslateArguments& arguments) {
  if (arguments.json) {
    nlohmann::ordered_json json{{"source", line.text}};
    json.update(to_json(result.translations.front()));
    if (arguments.n_best > 0) {
      for (const Translation& one : result.translations) json["n_best"].push_back(to_json(one));
    }
    return json.dump() + '\n';
  }
  if (arguments.n_best == 0) return result.translations.front().text + '\n';
  std::string text;
  for (const Translation& one : result.translations) {
    text += fmt::format("{} ||| {} ||| {:.4f}\n", line.number - 1, one.text, one.score);
  }
  return text;
}

void check_overrides(const std::vector<std::string>& words) {
  const std::regex key(R"([a-z_]+(\.[a-z_]+)*)");
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    if (equals < 64 && std::regex_match(word.substr(0, equals), key)) continue;
    if (std::error_code absent; fs::exists(word, absent))
      refuse("to translate that file, pass it as -i '{}'", word);
    refuse(
        "'{:.60}' is no file and no key=value; pass text in quotes after --text, and a file after "
        "-i",
        word);
  }
}

void translate(const TranslateArguments& arguments) {
  check_overrides(arguments.translator.overrides);
  check_is_not_stored(arguments.output);
  Output output(arguments.output, {arguments.prefix_file, arguments.translator.setup.glossary});
  Input input(arguments);
  const TextTranslator translator = arguments.translator.load();
  const double loading_seconds = process_seconds();
  if (!arguments.text && arguments.input == "-" && isatty(STDIN_FILENO) != 0) {
    log::info("Type a sentence and press Enter. Ctrl-D ends.");
  }
  int64_t steps = 0;
  int64_t capped = 0;
  for (auto lines = input.take_ready(); !lines.empty(); lines = input.take_ready()) {
    const std::vector<SegmentResult> results = translator.translate(
        lines, {.count = std::max(arguments.n_best, 1), .alignment = arguments.json});
    std::string text;
    for (size_t i = 0; i < lines.size(); ++i) {
      text += format_result(lines[i], results[i], arguments);
      steps += results[i].steps;
      if (results[i].translations.front().is_capped && capped++ == 0 && !arguments.statistics) {
        warn_of_length_cap(fmt::format("the translation of line {}", lines[i].number), translator);
      }
    }
    output.write(text);
  }
  output.commit();
  if (capped > 1 && !arguments.statistics)
    log::warn("in all, {} lines reached the length cap", capped);
  if (arguments.statistics) {
    const nlohmann::ordered_json json{{"lines", input.lines_read()},
                                      {"loading_seconds", loading_seconds},
                                      {"seconds", process_seconds() - loading_seconds},
                                      {"decoder_steps", steps},
                                      {"capped_lines", capped}};
    log::info("{}", json.dump());
  }
}

}  // namespace

void add_translate(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kTranslate.name, kTranslate.summary);
  const auto arguments = std::make_shared<TranslateArguments>();
  command->add_option("-i,--input", arguments->input,
                      "A file to translate, by default standard input");
  command->add_option("--text", arguments->text, "Text to translate, in place of a file")
      ->excludes("--input");
  command->add_option("-o,--output", arguments->output,
                      "Where to write, by default standard output");
  command->add_flag(
      "--json", arguments->json,
      "Write an object with source, translation, score and word alignment for each line");
  command
      ->add_option("--n-best", arguments->n_best,
                   "This many translations of each line, with scores")
      ->check(CLI::Range(1, kMostTranslations));
  command->add_option("--prefix", arguments->prefix, "Start each translation with this text");
  command->add_option("--prefixes", arguments->prefix_file, "A file with such a text for each line")
      ->excludes("--prefix");
  command->add_flag_callback(
      "--no-split",
      [arguments] {
        arguments->translator.setup.overrides.push_back(
            from_command_line("decoding.split_sentences", "false"));
      },
      "Take each line as one sentence");
  command->add_flag("--stats", arguments->statistics,
                    "At the end, log times and decoder steps as JSON");
  arguments->translator.add_all(*command);
  command->callback([arguments] { translate(*arguments); });
}

}  // namespace tolk::cli
