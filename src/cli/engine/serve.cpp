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

// The words after the first model are further ones, or key=value.
std::vector<std::string> take_models(TranslatorArguments& arguments) {
  std::vector<std::string> models{arguments.model};
  std::erase_if(arguments.overrides, [&](const std::string& word) {
    if (std::error_code absent;
        word.find('=') != std::string::npos && !fs::is_directory(word, absent))
      return false;
    models.push_back(word);
    return true;
  });
  return models;
}

// T5 writes one language at a time, so it is loaded for each that --to lists.
std::vector<TranslatorArguments> list_loads(TranslatorArguments arguments) {
  const std::vector<std::string> models = take_models(arguments);
  Settings& overrides = arguments.setup.overrides;
  const auto to = std::ranges::find(overrides, "decoding.target_language", &Setting::key);
  std::vector<TranslatorArguments> loads;
  for (const std::string& language :
       to == overrides.end() ? std::vector<std::string>(1) : split_list(to->value)) {
    if (to != overrides.end()) to->value = language;
    for (const std::string& model : models) loads.emplace_back(arguments).model = model;
  }
  if (loads.empty()) refuse("--to names no language");
  return loads;
}

void serve(const ServeArguments& arguments) {
  ServiceOptions options = arguments.service;
  const Languages languages =
      arguments.languages.empty() ? Languages() : parse_languages(arguments.languages);
  const std::vector<TranslatorArguments> loads = list_loads(arguments.translator);
  if (loads.size() > 1 &&
      (languages.are_known() || !loads[0].others.empty() || !loads[0].setup.glossary.empty()))
    refuse(
        "--langs, --ensemble and --glossary are for one model and one target; leave them out, or "
        "serve each by itself");
  HttpServer server(arguments.http);
  Routes routes;
  for (const TranslatorArguments& load : loads) {
    const TextTranslator translator = load.load();
    if (const ModelConfig& model = translator.config();
        !model.prompts.empty() && languages.are_known() &&
        any_language_match(languages.target, model.tgt_lang) == 0) {
      refuse("the model would write {}, whatever --langs says; choose its language with --to",
             model.tgt_lang);
    }
    options.workers.threads = parallel_batches(translator.ensemble().device());
    const bool has_tags = !translator.tokenizers().source().language_tags().empty();
    if (!routes.add(translator.with_workers(options.workers), languages) && !has_tags)
      refuse("{}: an earlier model has its languages, so it would get no request; leave one out",
             load.model);
  }
  at::set_num_threads(1);  // for the connections; the workers choose for themselves
  LibreTranslate service(std::move(routes), options);
  service.add_routes(server);
  server.run();
}

}  // namespace

void add_serve(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kServe.name, kServe.summary);
  const auto arguments = std::make_shared<ServeArguments>();
  arguments->translator.add_all(*command);
  command->get_option("OVERRIDES")
      ->description("Further models, and decoding.key=value in place of their own");
  command
      ->add_option("--cors", arguments->http.cors_origins,
                   "An origin, such as https://example.org, whose pages may call the server, or *; "
                   "may be repeated")
      ->allow_extra_args(false)
      ->transform([](std::string origin) {
        if (origin.ends_with('/')) origin.pop_back();
        if (origin != "*" &&
            (origin.find("://") == std::string::npos || std::ranges::count(origin, '/') != 2))
          throw CLI::ValidationError("an origin is a scheme and a host, as in https://example.org");
        return origin;
      });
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
