#include "store/stored_model.h"

#include <regex>

#include "base/random.h"
#include "store/safetensors.h"
#include "support/refusal.h"
#include "support/sample.h"
#include "support/tensors.h"
#include "text/learned_tokenizer.h"

namespace tolk::test {
namespace {

struct SavedModel {
  Scratch scratch;
  Transformer model{
      odd_model(), {sample_tokenizer().size(), sample_tokenizer().size()}, noisy_weights(1)};

  SavedModel() {
    ModelConfig config;
    config.src_lang = "no";
    config.model = odd_model();
    save_model({scratch / "model", config, sample_tokenizers()}, model.weights());
  }

  void edit_config(const std::string& pattern, const std::string& replacement) const {
    const std::string text = read_file(scratch / "model/config.yaml");
    scratch.write("model/config.yaml", std::regex_replace(text, std::regex(pattern), replacement));
  }

  std::string why_refused() const {
    return refusal([&] { load_model(open_model_folder(scratch.path())); });
  }
};

}  // namespace

TEST_CASE_METHOD(SavedModel, "a saved model can be moved, and loads as it was") {
  fs::rename(scratch / "model", scratch / "moved");
  const ModelFolder folder = open_model_folder(scratch / "moved");
  CHECK(folder.config.src_lang == "no");
  const NamedTensors loaded = load_model(folder).weights();
  for (const auto& [name, weight] : model.weights()) CHECK(loaded.at(name).equal(weight));
}

TEST_CASE_METHOD(SavedModel, "a damaged or mismatched model is refused, naming the file") {
  SECTION("truncated weights") {
    const fs::path file = scratch / "model/model.safetensors";
    for (const uintmax_t size :
         {fs::file_size(file) - 1, uintmax_t{100}, uintmax_t{3}, uintmax_t{0}}) {
      fs::resize_file(file, size);
      CHECK_THAT(why_refused(), has("model.safetensors: not a whole"));
    }
  }
  SECTION("another model's tokenizer, of the same size") {
    const TokenizerFile other = learn_model(sample_lines("valid.en"), {.vocab_size = 400});
    REQUIRE(LearnedTokenizer(other).size() == sample_tokenizer().size());
    scratch.write("model/tokenizer.model", other.bytes);
    CHECK_THAT(why_refused(), has("tokenizer.model") && has("another model"));
  }
  SECTION("a newer format, with keys that are unknown here") {
    edit_config("format_version: 3", "novelty: 1\nformat_version: 4");
    CHECK_THAT(why_refused(), has("config.yaml:2") && has("upgrade"));
  }
  SECTION("weights of another shape") {
    edit_config("d_ff: 37", "d_ff: 38");
    CHECK_THAT(why_refused(), has("model.safetensors") && has("feed_forward"));
  }
  SECTION("weights with more layers") {
    edit_config("decoder_layers: 3", "decoder_layers: 2");
    CHECK_THAT(why_refused(), has("model.safetensors") && has("tensors"));
  }
}

TEST_CASE("a safetensors file with a damaged header is refused or read within its bounds") {
  const Scratch scratch;
  write_safetensors(scratch / "whole", {{"a", at::ones({2, 3})}, {"b", at::ones({5})}},
                    {{"k", "v"}});
  const std::string whole = read_file(scratch / "whole");
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string bytes = whole;
    constexpr std::string_view kLikely = "0123456789-e.[]{}\",:\xFF";
    for (uint64_t n = 1 + random.below(3); n > 0; --n) {
      bytes[random.below(bytes.size())] = kLikely[random.below(kLikely.size())];
    }
    std::istringstream stream(bytes);
    try {
      for (const TensorEntry& entry : read_header(stream, bytes.size(), "damaged").entries) {
        REQUIRE(static_cast<uint64_t>(stream.tellg()) + entry.end <= bytes.size());
      }
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

}  // namespace tolk::test
