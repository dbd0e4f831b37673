#include <unistd.h>

#include <memory>
#include <regex>

#include "base/error.h"
#include "base/log.h"
#include "base/output.h"
#include "base/plural.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "cli/engine/translate_output.h"
#include "store/run_files.h"
#include "text/lines.h"
#include "text/regex.h"
#include "translate/document_translation.h"

namespace tolk::cli {
namespace {

struct TranslateArguments {
  TranslatorArguments translator;
  std::string input = "-";
  std::optional<std::string> text;
  std::string output = "-";
  std::string prefix;
  std::string prefix_file;
  std::optional<DocumentFormat> format;
  LineFormat lines;
  bool statistics = false;
};

constexpr size_t kSegmentsAtOnce = 4096;

// --text is read as any other input is.
InputFile input_of(const TranslateArguments& arguments) {
  if (!arguments.text) return {arguments.input};
  const std::string& text = *arguments.text;
  if (!is_valid_utf8(text)) refuse("--text is not valid UTF-8");
  InputFile input("--text");
  input.contents = text.ends_with('\n') ? text : text + '\n';
  return input;
}

class Input {
 public:
  explicit Input(const TranslateArguments& arguments)
      : lines_(
            std::make_unique<TextStream>(input_of(arguments), arguments.translator.setup.encoding)),
        prefix_(arguments.prefix) {
    if (!arguments.prefix_file.empty()) {
      prefixes_.emplace(arguments.prefix_file, arguments.translator.setup.encoding);
    }
  }

  // Waits for one line, and then takes those that are there already: a file is translated in full
  // batches, and someone who writes a line and waits gets an answer.
  std::vector<Segment> take_ready() {
    constexpr size_t kMostBytes = 1 << 20;
    std::vector<Segment> lines;
    size_t bytes = 0;
    while (auto text = lines_.next()) {
      const Segment& line =
          lines.emplace_back(std::move(*text), lines_.lines_read(), next_prefix());
      bytes += line.text.size() + line.prefix.size();
      if (lines.size() == kSegmentsAtOnce || bytes > kMostBytes || !lines_.ready()) break;
    }
    while (lines.empty() && prefixes_) {
      const auto extra = prefixes_->next();
      if (!extra) break;
      if (!extra->empty())
        refuse("{}: has more than the {} of the input", prefixes_->name(),
               counted(lines_.lines_read(), "line"));
    }
    return lines;
  }

 private:
  std::string next_prefix() {
    if (!prefixes_) return prefix_;
    if (auto prefix = prefixes_->next()) return std::move(*prefix);
    refuse("{}: has {}, and the input has more", prefixes_->name(),
           counted(prefixes_->lines_read(), "line"));
  }

  LineReader lines_;
  std::string prefix_;
  std::optional<LineReader> prefixes_;
};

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

// A pipe has no extension to tell by.
void warn_of_document(std::span<const Segment> lines) {
  constexpr size_t kFirstLines = 30;
  static const Regex syntax(
      R"(^(?:(msgid ")|(\d\d:\d\d:\d\d,\d+ --> )|(.*<xliff\b)|(?i:<!doctype html|<html\b)))");
  for (const Segment& line : lines.first(std::min(lines.size(), kFirstLines))) {
    for (const Regex::Match& match : syntax.find_all(line.text, 1)) {
      const char* const format = match[1] ? "po" : match[2] ? "srt" : match[3] ? "xliff" : "html";
      return log::warn("this looks like a document, whose syntax only --format {} would keep",
                       format);
    }
  }
}

void translate_lines(const TranslateArguments& arguments, Output& output) {
  Input input(arguments);
  const TextTranslator translator = arguments.translator.load();
  Tally tally(translator, arguments.statistics);
  if (!arguments.text && arguments.input == "-" && isatty(STDIN_FILENO) != 0) {
    log::info("Type a sentence and press Enter. Ctrl-D ends.");
  }
  const LineFormat& format = arguments.lines;
  for (auto lines = input.take_ready(); !lines.empty(); lines = input.take_ready()) {
    if (!arguments.format && lines.front().number == 1) warn_of_document(lines);
    if (format.markup) std::ranges::for_each(lines, &Segment::take_markup);
    const std::vector<SegmentResult> results = translator.translate(
        lines,
        {.count = std::max(format.n_best, 1), .alignment = format.json, .checks_text = true});
    std::string text;
    for (size_t i = 0; i < lines.size(); ++i) {
      text += format_result(lines[i], results[i], format);
      tally.add(lines[i], results[i]);
    }
    output.write(text);
  }
  output.commit();
  tally.report("line");
}

void warn_of_languages(const DocumentFile& file, const Languages& declared,
                       const ModelConfig& model) {
  for (const auto& [side, of_file, of_model] :
       {std::tuple("source", declared.source, model.src_lang),
        std::tuple("target", declared.target, model.tgt_lang)}) {
    if (of_file.empty() || of_model.empty() || of_model == "mul" ||
        any_language_match(of_file, of_model) > 0)
      continue;
    log::warn("{}: its {} language is {}, but the model's is {}", file.name, side, of_file,
              of_model);
  }
}

void translate_document(const TranslateArguments& arguments, DocumentFormat format,
                        Output& output) {
  if (!arguments.prefix.empty() || !arguments.prefix_file.empty() ||
      (arguments.lines.n_best > 0 && !arguments.lines.json))
    refuse(
        "prefixes, and --n-best without --json, are for lines; leave them out, or pass --format "
        "text");
  const DocumentFile file =
      read_document_file(input_of(arguments), arguments.translator.setup.encoding, format);
  const Document document = read_document(file, format);
  TranslatorArguments model = arguments.translator;
  model.setup.likely_target = document.languages.target;
  const TextTranslator translator = model.load();
  warn_of_languages(file, document.languages, translator.config());
  if (document.segments.empty())
    log::warn("{}: has nothing that is open to translation", file.name);

  Tally tally(translator, arguments.statistics);
  const LineFormat lines{.json = arguments.lines.json, .n_best = arguments.lines.n_best};
  const std::vector<Segment> segments = segments_of(document);
  const std::vector<SegmentResult> results = translate_in_chunks(
      translator, segments, kSegmentsAtOnce,
      {.count = std::max(lines.n_best, 1), .alignment = lines.json, .checks_text = true});
  for (size_t i = 0; i < segments.size(); ++i) {
    if (lines.json) output.write(format_result(segments[i], results[i], lines));
    tally.add(segments[i], results[i]);
  }
  if (!lines.json)
    output.write(file.form.encode(write_document(document, results, translator.config().tgt_lang)));
  output.commit();
  tally.report("segment");
}

void translate(const TranslateArguments& arguments) {
  check_overrides(arguments.translator.overrides);
  check_is_not_stored(arguments.output);
  if (!arguments.format && !arguments.lines.markup) check_is_translatable(arguments.input);
  const DocumentFormat format = arguments.format.value_or(format_by_extension(arguments.input));
  std::vector<Path> inputs{arguments.prefix_file, arguments.translator.setup.glossary};
  if (format != DocumentFormat::text && arguments.lines.json) inputs.emplace_back(arguments.input);
  Output output(arguments.output, inputs);
  if (format == DocumentFormat::text) return translate_lines(arguments, output);
  translate_document(arguments, format, output);
}

}  // namespace

void add_translate(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kTranslate.name, kTranslate.summary);
  const auto arguments = std::make_shared<TranslateArguments>();
  command->add_option("-i,--input", arguments->input,
                      "A file to translate, by default standard input");
  // Bound to the optional, an empty text would count as none.
  command
      ->add_option_function<std::string>(
          "--text", [arguments](const std::string& text) { arguments->text = text; },
          "Text to translate, in place of a file")
      ->excludes("--input");
  command->add_option("-o,--output", arguments->output,
                      "Where to write, by default standard output");
  command->add_flag("--json", arguments->lines.json,
                    "Write an object with source, translation, score, alignments and warnings for "
                    "each line or segment");
  const auto names = names_of(DocumentFormat());
  command
      ->add_option_function<std::string>(
          "--format",
          [arguments, names](const std::string& name) {
            arguments->format =
                static_cast<DocumentFormat>(std::ranges::find(names, name) - names.begin());
          },
          "The input's format; by default that of its extension, or else text")
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())));
  command->add_flag("--markup", arguments->lines.markup,
                    "Each line is a fragment of XML or HTML, and comes back with the same tags");
  command
      ->add_option("--n-best", arguments->lines.n_best,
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
