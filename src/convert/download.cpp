#include "base/download.h"

#include <regex>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "convert/marian.h"

namespace tolk::marian {

void download_model(const std::string& name, const Path& folder) {
  if (!std::regex_match(name, std::regex(R"(\w[-.\w]{0,99}/\w[-.\w]{0,99})"))) {
    refuse("{}: neither a folder nor a name on the hub, such as Helsinki-NLP/opus-mt-en-de", name);
  }
  std::string hub = environment("HF_ENDPOINT");
  if (hub.empty()) hub = "https://huggingface.co";
  log::info("Downloading {} from {}", name, hub);
  fs::create_directories(folder);
  const auto get = [&](const char* file) {
    AtomicFile copy(folder / file);
    const bool found =
        download(fmt::format("{}/{}/resolve/main/{}", hub, name, file), copy.partial());
    if (found) copy.commit();
    return found;
  };
  if (!get("config.json")) refuse("{}: no such folder, and no such public model at {}", name, hub);
  for (const char* file : {"generation_config.json", "tokenizer_config.json", "vocab.json",
                           "target_vocab.json", "source.spm", "target.spm", "model.safetensors"}) {
    get(file);
  }
}

}  // namespace tolk::marian
