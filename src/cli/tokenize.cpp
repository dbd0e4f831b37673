#include <fmt/ranges.h>

#include <memory>
#include <sstream>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/program.h"
#include "store/model_folder.h"
#include "text/lines.h"
#include "text/punctuation.h"

namespace tolk::cli {
namespace {

struct TokenizeArguments {
  std::string model;
  std::string input = "-";
  std::string encoding;
  bool decode = false;
  bool target = false;
};

std::string to_pieces(const Tokenizer& tokenizer, const std::string& line) {
  std::vector<std::string_view> pieces;
  for (const Token token : encode_as_model_reads(tokenizer, line))
    pieces.emplace_back(tokenizer.piece(token));
  return fmt::format("{}", fmt::join(pieces, " "));
}

std::string from_pieces(const Tokenizer& tokenizer, const std::string& line,
                        const LineReader& input) {
  Tokens tokens;
  std::istringstream pieces(line);
  for (std::string piece; pieces >> piece;) {
    tokens.push_back(tokenizer.token(piece));
    if (!tokenizer.has_piece(piece)) {
      refuse("{}:{}: '{}' is not a subword of this model", input.name(), input.lines_read(), piece);
    }
  }
  return tokenizer.decode(tokens);
}

void tokenize(const TokenizeArguments& arguments) {
  const Tokenizers both = open_model_folder(arguments.model).tokenizers;
  const Tokenizer& tokenizer = arguments.target ? both.target() : both.source();
  LineReader input(arguments.input, arguments.encoding);
  while (const auto line = input.next()) {
    fmt::print("{}\n", arguments.decode ? from_pieces(tokenizer, *line, input)
                                        : to_pieces(tokenizer, *line));
    if (!input.ready()) std::fflush(stdout);
  }
}

}  // namespace

void add_tokenize(CLI::App& app) {
  CLI::App* command =
      app.add_subcommand("tokenize", "Show text as a model's subwords, or the reverse");
  const auto arguments = std::make_shared<TokenizeArguments>();
  command->add_option("MODEL", arguments->model, "A model or run folder")->required();
  command->add_option("-i,--input", arguments->input, "Text to read, by default standard input");
  command->add_flag("--decode", arguments->decode, "Join subwords into text");
  command->add_flag("--target", arguments->target,
                    "Of two vocabularies, use the target language's");
  add_encoding_option(*command, arguments->encoding);
  command->callback([arguments] { tokenize(*arguments); });
}

}  // namespace tolk::cli
