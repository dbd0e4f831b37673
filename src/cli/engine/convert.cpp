// `tolk import` and `tolk export`.
#include <memory>

#include "base/error.h"
#include "base/log.h"
#include "base/new_folder.h"
#include "cli/commands.h"
#include "convert/convert.h"
#include "store/shortlist_file.h"
#include "store/stored_model.h"

namespace tolk::cli {
namespace {

struct ConvertArguments {
  std::string source;
  std::string revision;
  std::string format = "hf";
  std::optional<int> bits;
  std::string out;
};

void export_model(const ConvertArguments& arguments) {
  if (arguments.bits && arguments.format != "int8") refuse("--bits goes with --format int8");
  const ModelFolder model = open_model_folder(arguments.source);
  NewFolder out(arguments.out);
  if (arguments.format == "hf") {
    hf::export_model(model, out.partial());
  } else {
    const ModelFolder quantized{out.partial(), model.config, model.tokenizers};
    const Transformer loaded = load_model(model);
    const int bits = stored_int8_bits(model).value_or(loaded.backend().weight_bits());
    save_model(quantized, loaded.weights(), arguments.bits.value_or(bits));
    copy_shortlist(model, quantized);
  }
  out.commit();
  log::info("Wrote {}", arguments.out);
}

}  // namespace

void add_import(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kImport.name, kImport.summary);
  const auto arguments = std::make_shared<ConvertArguments>();
  command
      ->add_option("SOURCE", arguments->source,
                   "A folder, or a name on the hub such as google-t5/t5-small")
      ->required();
  command->add_option("--revision", arguments->revision,
                      "A branch, tag or commit on the hub; by default main");
  command->add_option("--out", arguments->out, "A new folder for the model")->required();
  command->callback([arguments] {
    NewFolder out(arguments->out);
    hf::import_model(arguments->source, arguments->revision, out.partial());
    out.commit();
    log::info("Wrote {}", arguments->out);
  });
}

void add_export(CLI::App& app) {
  CLI::App* command = app.add_subcommand(kExport.name, kExport.summary);
  const auto arguments = std::make_shared<ConvertArguments>();
  command->add_option("MODEL", arguments->source, "A model or run folder")->required();
  command
      ->add_option("--format", arguments->format,
                   "hf for Hugging Face, or int8 for a tolk model a quarter the size")
      ->check(CLI::IsMember({"hf", "int8"}))
      ->capture_default_str();
  command
      ->add_option("--bits", arguments->bits,
                   "Bits for each int8 weight; both run on any CPU. By default a stored int8 "
                   "model's own, or 8 if this CPU has VNNI or Arm's dot products, and else 7, "
                   "which is more exact without them")
      ->check(CLI::IsMember({7, 8}));
  command->add_option("--out", arguments->out, "A new folder")->required();
  command->callback([arguments] { export_model(*arguments); });
}

}  // namespace tolk::cli
