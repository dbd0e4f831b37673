#include "store/stored_model.h"

#include <catch2/generators/catch_generators.hpp>
#include <regex>

#include "base/random.h"
#include "store/safetensors.h"
#include "store/shortlist_file.h"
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

TEST_CASE_METHOD(SavedModel,
                 "int8 weights are used as they were stored, whatever this CPU prefers") {
  const int bits = GENERATE(7, 8);
  const ModelFolder folder = open_model_folder(scratch.path());
  save_model(folder, model.weights(), bits);
  CHECK(stored_int8_bits(folder) == bits);
  const Transformer loaded = load_model(folder, {.storage = ops::Storage::int8});
  const Tensor output = model.weights().at("output");
  CHECK(loaded.output()
            .weights->rows(at::arange(output.size(0)))
            .equal(ops::quantize(output, bits).to_float()));

  const std::string bytes = read_file(folder.weights_file());
  const auto restate = [&](const std::string& key_and_value) {
    const std::string stated = fmt::format(R"("weight_bits":"{}")", bits);
    write_file(folder.weights_file(),
               std::string(bytes).replace(bytes.find(stated), stated.size(), key_and_value));
  };
  restate(R"("weight_bits":"4")");
  CHECK_THAT(why_refused(), has("reads 7 and 8"));
  restate(R"("another_key":"7")");  // as in the earlier formats
  CHECK(stored_int8_bits(folder) == 7);
  if (bits == 8) CHECK_THAT(why_refused(), has("more than the 7 bits"));
}

TEST_CASE_METHOD(SavedModel, "a shortlist reads as it was written, and a damaged one is refused") {
  const ModelFolder folder = open_model_folder(scratch.path());
  const auto why = [&] { return refusal([&] { read_shortlist(folder); }); };
  CHECK_THAT(why(), has("has no shortlist"));
  Shortlist shortlist{{3, 4}, 2, Tokens(size_t{2} * sample_tokenizer().size(), 5)};
  shortlist.translations[15] = 9;
  write_shortlist(shortlist, folder);
  CHECK(read_shortlist(folder).tokens_for({7}) == Tokens{3, 4, 5, 9});
  SECTION("a token outside the vocabulary") { shortlist.frequent[0] = GENERATE(-1, 400); }
  SECTION("too few rows") { shortlist.width = 4; }
  write_shortlist(shortlist, folder);
  CHECK_THAT(why(), has("shortlist.safetensors: damaged"));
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
  SECTION("weights of the right size, half zeros") {
    const fs::path file = scratch / "model/model.safetensors";
    const uintmax_t size = fs::file_size(file);
    fs::resize_file(file, size / 2);
    fs::resize_file(file, size);
    CHECK_THAT(why_refused(), has("model.safetensors") && has("checksum"));
  }
  SECTION("another model's tokenizer, of the same size") {
    const TokenizerFile other = learn_model(sample_lines("valid.en"), {.vocab_size = 400});
    REQUIRE(LearnedTokenizer(other).size() == sample_tokenizer().size());
    scratch.write("model/tokenizer.model", other.bytes);
    CHECK_THAT(why_refused(), has("tokenizer.model") && has("another model"));
  }
  SECTION("a newer format, with keys that are unknown here") {
    edit_config("format_version: 4", "novelty: 1\nformat_version: 5");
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
    std::string_view rest = bytes;
    try {
      for (const TensorEntry& entry : read_header(rest, "damaged").entries) {
        REQUIRE(entry.end <= rest.size());
      }
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

}  // namespace tolk::test
