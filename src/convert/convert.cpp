#include "convert/convert.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "config/fields.h"
#include "config/sites.h"
#include "convert/families.h"
#include "convert/hub.h"
#include "store/pytorch_bin.h"

namespace tolk::hf {
namespace {

constexpr const char* kPickledWeights = "pytorch_model.bin";

const Family& family_of(const Path& folder, const std::string& name) {
  const nlohmann::json type = read_object(folder / "config.json", true)["model_type"];
  for (const Family* family : {&marian_family(), &t5_family()}) {
    if (type == family->model_type) return *family;
  }
  refuse(R"({}: model_type is {}, and tolk reads "marian" and "t5")", name, type.dump());
}

Path download_model(const std::string& name, const std::string& revision, const Path& scratch) {
  Snapshot snapshot(name, revision.empty() ? "main" : revision, scratch);
  for (const std::string& file : family_of(snapshot.folder(), name).files) snapshot.fetch(file);
  if (!snapshot.fetch("model.safetensors")) snapshot.fetch(kPickledWeights);
  return snapshot.folder();
}

}  // namespace

void import_model(const std::string& source, const std::string& revision, const Path& out) {
  if (fs::is_directory(source) && !revision.empty())
    refuse("{}: is a folder, which has no --revision", source);
  const Path scratch = out / "download";
  fs::create_directories(scratch);
  const Path folder =
      fs::is_directory(source) ? Path(source) : download_model(source, revision, scratch);
  const Family& family = family_of(folder, source);
  Path weights = folder / "model.safetensors";
  if (!fs::exists(weights)) {
    if (!fs::exists(folder / kPickledWeights))
      refuse("{}: has neither model.safetensors nor {}", source, kPickledWeights);
    weights = scratch / "converted";
    convert_to_safetensors(folder / kPickledWeights, weights);
  }
  try {
    family.read({folder, read_object(folder / "config.json", true), SafetensorsFile(weights)}, out);
  } catch (const nlohmann::json::exception& error) {
    refuse("{}: its JSON files are not those of a {} model: {}", source, family.name, error.what());
  }
  fs::remove_all(scratch);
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
    refuse("{}: no layout of Hugging Face's holds this model's {}", folder.path,
           fmt::join(misfits, ", "));
  }
  family.write(folder, out);
}

}  // namespace tolk::hf
