#include "train/average.h"

#include "base/error.h"
#include "base/log.h"
#include "config/fields.h"
#include "store/model_of_weights.h"
#include "store/run_files.h"
#include "store/safetensors.h"
#include "store/shortlist_file.h"
#include "store/stored_model.h"

namespace tolk {
namespace {

ModelFolder describe(const Path& input) {
  if (!fs::exists(input)) refuse("{}: no such model or checkpoint", input);
  return fs::is_regular_file(input) ? model_of_weights(input) : open_model_folder(input);
}

// Of a checkpoint, what validation would have scored.
NamedTensors read_weights(const Path& input, const ModelFolder& model) {
  NamedTensors weights;
  if (!fs::is_regular_file(input) || fs::equivalent(input, model.weights_file())) {
    const Transformer loaded = load_model(model);
    for (const auto& [name, values] : loaded.weights()) weights[name] = values.detach().clone();
    return weights;
  }
  const SafetensorsFile file(input);
  file.verify();
  const double keep_start = RunFiles(model.path.parent_path()).stored_config().training.keep_start;
  for (const ParameterSpec& spec :
       Transformer::list_parameters(model.config.model, model.tokenizers.vocabularies())) {
    const auto has = [&](const char* prefix) { return file.find(prefix + spec.name) != nullptr; };
    const char* const in_step = has("average.") ? "average." : "model.";
    Tensor values = read_tensor(file, (has(in_step) ? in_step : "") + spec.name, spec.shape);
    if (has("start."))
      values.lerp_(read_tensor(file, "start." + spec.name, spec.shape), keep_start);
    weights[spec.name] = values;
  }
  return weights;
}

void check_alike(ModelFolder first, ModelFolder other, const Path& name) {
  if (other.config.tokenizer_sha256 != first.config.tokenizer_sha256)
    refuse("{} has other subwords than {}, so the two cannot be averaged", name, first.path);
  const std::vector<Field> wanted = fields_of(first.config);
  const std::vector<Field> found = fields_of(other.config);
  for (size_t i = 0; i < wanted.size(); ++i) {
    const std::string& key = wanted[i].key;
    if (!key.starts_with("model.") || key.ends_with("dropout") || key == "model.prompt" ||
        wanted[i].get() == found[i].get())
      continue;
    refuse("{} has {}={} and {} has {}, so they cannot be averaged; translate with --ensemble",
           name, key, found[i].get(), first.path, wanted[i].get());
  }
}

// Units are in the same order only in models that began from the same weights. The matrices of
// any others are all but orthogonal.
bool are_related(const NamedTensors& weights, const NamedTensors& others) {
  const std::string name = "encoder.0.feed_forward.inner.weight";
  return at::cosine_similarity(weights.at(name).flatten(), others.at(name).flatten(), 0)
             .item<double>() > 0.1;
}

}  // namespace

void average_models(const std::vector<Path>& inputs, const Path& out) {
  const ModelFolder first = describe(inputs.front());
  NamedTensors sum = read_weights(inputs.front(), first);
  for (const Path& input : std::span(inputs).subspan(1)) {
    const ModelFolder other = describe(input);
    check_alike(first, other, input);
    const NamedTensors weights = read_weights(input, other);
    if (!are_related(sum, weights)) {
      log::warn(
          "{} seems not to descend from the same weights as {}, so their mean will translate "
          "badly; --ensemble combines such models",
          input, inputs.front());
    }
    for (const auto& [name, values] : sum) values.add_(weights.at(name));
  }
  for (const auto& [name, values] : sum) values.div_(std::ssize(inputs));
  const ModelFolder mean{out, first.config, first.tokenizers};
  save_model(mean, sum);
  copy_shortlist(first, mean);
}

}  // namespace tolk
