#include "convert/convert.h"

#include <fmt/ranges.h>

#include <regex>

#include "base/download.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "config/fields.h"
#include "config/sites.h"
#include "convert/families.h"

namespace tolk::hf {
namespace {

const Family& family_of(const Path& folder, const std::string& name) {
  const nlohmann::json type = read_object(folder / "config.json", true)["model_type"];
  for (const Family* family : {&marian_family(), &t5_family()}) {
    if (type == family->model_type) return *family;
  }
  refuse(R"({}: model_type is {}, and tolk reads "marian" and "t5")", name, type.dump());
}

void download_model(const std::string& name, const Path& folder) {
  if (!std::regex_match(name, std::regex(R"(\w[-.\w]{0,99}/\w[-.\w]{0,99})"))) {
    refuse("{}: neither a folder nor a name on the hub, such as google-t5/t5-small", name);
  }
  std::string hub = environment("HF_ENDPOINT");
  if (hub.empty()) hub = "https://huggingface.co";
  log::info("Downloading {} from {}", name, hub);
  fs::create_directories(folder);
  const auto get = [&](const std::string& file) {
    AtomicFile copy(folder / file);
    const bool found =
        download(fmt::format("{}/{}/resolve/main/{}", hub, name, file), copy.partial());
    if (found) copy.commit();
    return found;
  };
  if (!get("config.json")) refuse("{}: no such folder, and no such public model at {}", name, hub);
  for (const std::string& file : family_of(folder, name).files) get(file);
  get("model.safetensors");
}

}  // namespace

void import_model(const std::string& source, const Path& out) {
  const bool is_local = fs::is_directory(source);
  const Path folder = is_local ? Path(source) : out / "download";
  if (!is_local) download_model(source, folder);
  const Family& family = family_of(folder, source);
  if (!fs::exists(folder / "model.safetensors")) {
    refuse(
        "{0}: has no model.safetensors. If it has a pytorch_model.bin, convert that first:\n"
        "scripts/convert_pytorch_bin.py {0} FOLDER",
        source);
  }
  try {
    family.read({folder, read_object(folder / "config.json", true),
                 SafetensorsFile(folder / "model.safetensors")},
                out);
  } catch (const nlohmann::json::exception& error) {
    refuse("{}: its JSON files are not those of a {} model: {}", source, family.name, error.what());
  }
  if (!is_local) fs::remove_all(folder);
}

void export_model(const ModelFolder& folder, const Path& out) {
  const ModelOptions& model = folder.config.model;
  const Family& family = model.positions == Positions::relative ? t5_family() : marian_family();
  std::set<std::string> misfits;
  family.find_misfits(folder, misfits);
  if (model.value_width() != model.key_width()) misfits.insert("model.d_v");
  if (!model.scale_scores) misfits.insert("model.scale_scores=false");
  if (!model.pruned_heads.empty()) misfits.insert("model.pruned_heads");
  for (const Site site : sites_of(model)) {
    if (mechanism_at(model, site) == Mechanism::standard) continue;
    misfits.insert(site.place == Place::encoder
                       ? "model.encoder_attention=" + to_text(model.encoder_attention)
                       : "model.decoder_attention=" + to_text(model.decoder_attention));
  }
  if (!misfits.empty()) {
    refuse("{}: Hugging Face's {} cannot hold {}", folder.path, family.name,
           fmt::join(misfits, ", "));
  }
  family.write(folder, out);
}

}  // namespace tolk::hf
