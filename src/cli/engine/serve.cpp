#include <ATen/Parallel.h>

#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/engine/arguments.h"
#include "cli/engine/request_arguments.h"
#include "server/libre_translate.h"

namespace tolk::cli {
namespace {

struct ServeArguments {
  TranslatorArguments translator;
  HttpOptions http;
  ServiceOptions service;
  std::string languages;
};

void serve(const ServeArguments& arguments) {
  ServiceOptions options = arguments.service;
  if (!arguments.languages.empty()) options.languages = parse_languages(arguments.languages);
  HttpServer server(arguments.http);
  const TextTranslator translator = arguments.translator.load();
  if (const ModelConfig& model = translator.config();
      !model.prompts.empty() && options.languages.are_known() &&
      any_language_match(options.languages.target, model.tgt_lang) == 0) {
    refuse("the model would write {}, whatever --langs says; choose its language with --to",
           model.tgt_lang);
  }
  options.workers.threads = parallel_batches(translator.ensemble().device());
  at::set_num_threads(1);  // for the connections; the workers choose for themselves
  LibreTranslate service(translator, options);
  service.add_routes(server);
  server.run();
}

}  // namespace

void add_serve(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kServe.name, kServe.summary);
  const auto arguments = std::make_shared<ServeArguments>();
  arguments->translator.add_all(*command);
  command->add_option("--host", arguments->http.host, "The address to listen on")
      ->capture_default_str();
  add_port_option(*command, arguments->http.port);
  command
      ->add_option("--api-key", arguments->service.api_key,
                   "Translate only for requests with this api_key")
      ->envname("TOLK_API_KEY")
      ->check([](const std::string& key) { return key.empty() ? "the key is empty" : ""; });
  command->add_option("--langs", arguments->languages,
                      "The model's languages, as in en,de, if it does not know them");
  command
      ->add_option("--max-body", arguments->http.max_body_bytes, "Bytes in a request; more get 413")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
  command
      ->add_option("--queue", arguments->service.workers.capacity,
                   "Sentences waiting or under way; more get 503")
      ->check(CLI::Range(1, 1 << 24))
      ->capture_default_str();
  command
      ->add_option("--timeout", arguments->http.timeout_seconds,
                   "Seconds for a request to arrive, and for the last answers at a shutdown")
      ->check(CLI::Range(1, 86'400))
      ->capture_default_str();
  command->callback([arguments] { serve(*arguments); });
}

}  // namespace tolk::cli
