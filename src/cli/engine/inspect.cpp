#include "heads/inspect.h"

#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "heads/heads.h"
#include "server/http.h"
#include "store/run_files.h"
#include "text/unicode.h"

namespace tolk::cli {
namespace {

struct InspectArguments {
  TranslatorArguments translator;
  TestSetArguments test_set;
  std::string text;
  std::string output;
  bool skips_bleu = false;
  bool live = false;
  HttpOptions http;
};

void show_attention(const InspectArguments& arguments) {
  if (!arguments.live && (arguments.text.empty() || arguments.output.empty()))
    refuse("give --text and -o, or --live");
  if (!is_valid_utf8(arguments.text)) refuse("--text is not valid UTF-8");
  check_is_not_stored(arguments.output);
  std::optional<Output> output;
  std::optional<HttpServer> server;
  if (arguments.live) server.emplace(arguments.http);
  if (!arguments.live) {
    output.emplace(arguments.output,
                   std::vector<Path>{arguments.test_set.source, arguments.test_set.reference});
  }

  const TextTranslator translator = arguments.translator.load_for_test_set();
  const auto view =
      inspect(translator, arguments.text.empty() ? "Type a sentence here." : arguments.text, {});
  std::optional<html::Table> measures;
  if (!arguments.test_set.source.empty()) {
    const Study study(translator, arguments.translator.model,
                      arguments.test_set.read(arguments.translator.setup.encoding));
    measures = to_table(measure_heads(study, !arguments.skips_bleu));
  }
  const std::string page = inspection_page(view, measures, arguments.live);
  if (output) {
    output->write(page);
    output->commit();
  }
  if (!server) return;
  std::mutex one_at_a_time;
  server->page("/", page);
  server->post("/inspect", [&](const HttpRequest& request) {
    const nlohmann::json& fields = request.fields;
    const std::scoped_lock lock(one_at_a_time);
    return inspect(translator, text_field(fields, "text"), fields.value("gates", nlohmann::json()));
  });
  server->run();
}

}  // namespace

void add_inspect(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kInspect.name, kInspect.summary);
  const auto arguments = std::make_shared<InspectArguments>();
  arguments->translator.add_model(*command);
  arguments->translator.add_search(*command);
  command->add_option("--text", arguments->text, "A sentence to translate");
  command->add_option("-o,--output", arguments->output, "The HTML file");
  command
      ->add_flag("--live", arguments->live,
                 "Serve the page on 127.0.0.1, with a gate for each head")
      ->excludes("--output");
  add_port_option(*command, arguments->http.port)->needs("--live");
  arguments->test_set.add_optional_to(*command,
                                      "Add the table of `tolk heads`, measured on this text");
  command->add_flag("--no-bleu", arguments->skips_bleu, "Leave BLEU out of that table");
  command->callback([arguments] { show_attention(*arguments); });
}

}  // namespace tolk::cli
