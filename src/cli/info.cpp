#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "config/fields.h"
#include "store/history.h"
#include "store/model_folder.h"
#include "store/run_files.h"
#include "text/languages.h"

namespace tolk::cli {
namespace {

struct InfoArguments {
  std::string model;
  bool json = false;
};

// A run keeps the weights that did best, and only it knows how well.
std::optional<double> validation_bleu(const ModelFolder& folder) {
  const RunFiles run(fs::canonical(folder.path).parent_path());
  if (run.model() != fs::canonical(folder.path)) return std::nullopt;
  const auto best = best_validation(run.path());
  return best ? std::optional(best->bleu) : std::nullopt;
}

std::string headline(const ModelFolder& folder, std::optional<double> bleu) {
  const auto named = [](const std::string& code) {
    if (code.empty()) return std::string("unknown");
    return language_name(code) == code ? code : fmt::format("{} ({})", language_name(code), code);
  };
  std::vector<Languages> pairs = language_pairs(folder.config);
  if (pairs.empty()) pairs.push_back({folder.config.src_lang, folder.config.tgt_lang});
  std::string languages;
  for (const auto& [source, target] : pairs)
    languages +=
        fmt::format("{}{} to {}", languages.empty() ? "" : ", ", named(source), named(target));
  // A run may choose minimum Bayes risk decoding after its last validation.
  const char* const search =
      folder.config.decoding.mbr_samples > 0 ? ", by the search that the run began with" : "";
  return fmt::format("languages: {}\nsize: {:.2f} million parameters, {:.1f} MB\nscore: {}\n\n",
                     languages, static_cast<double>(folder.count_parameters()) / 1e6,
                     static_cast<double>(fs::file_size(folder.weights_file())) / 1e6,
                     bleu ? fmt::format("BLEU {:.2f} on the run's validation set{}", *bleu, search)
                          : "unknown; `tolk evaluate` gives one");
}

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
  const std::optional<double> bleu = validation_bleu(folder);
  if (bleu) json["valid_bleu"] = *bleu;
  fmt::print("{}", arguments.json ? json.dump() + '\n' : headline(folder, bleu) + text);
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
