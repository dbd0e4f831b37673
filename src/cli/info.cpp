#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>
#include "cli/commands.h"
#include "config/fields.h"
#include "store/model_folder.h"
namespace tolk::cli {
namespace {

struct InfoArguments {
  std::string model;
  bool json = false;
};

void describe(const InfoArguments& arguments) {
  using Json = nlohmann::ordered_json;
  ModelFolder folder = open_model_folder(arguments.model);
  Json json{{"parameters", folder.count_parameters()},
            {"vocab_size", folder.tokenizers.target().size()}};
  std::string text = fmt::format("parameters: {}\nvocab_size: {}\n", json["parameters"].dump(),
                                 folder.tokenizers.target().size());
  if (!folder.tokenizers.is_joint()) {
    json["source_vocab_size"] = folder.tokenizers.source().size();
    text += fmt::format("source_vocab_size: {}\n", folder.tokenizers.source().size());
  }
  for (Field& field : fields_of(folder.config)) {
    const std::string value = field.get();
    text += fmt::format("{}: {}\n", field.key, value);
    std::ranges::replace(field.key, '.', '/');
    json[Json::json_pointer("/" + field.key)] =
        !field.is_text && Json::accept(value) ? Json::parse(value) : Json(value);
  }
  fmt::print("{}", arguments.json ? json.dump() + '\n' : text);
}

}  // namespace

void add_info(CLI::App& app) {
  CLI::App* command = app.add_subcommand("info", "Describe a model");
  const auto arguments = std::make_shared<InfoArguments>();
  command->add_option("MODEL", arguments->model, "A model or run folder")->required();
  command->add_flag("--json", arguments->json, "Print one JSON object");
  command->callback([arguments] { describe(*arguments); });
}

}  // namespace tolk::cli
