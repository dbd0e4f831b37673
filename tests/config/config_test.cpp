#include "config/config.h"

#include <catch2/generators/catch_generators.hpp>

#include "config/reference.h"
#include "support/files.h"
#include "support/refusal.h"

namespace tolk::test {
namespace {

Config config_of(const std::string& yaml) {
  const Scratch scratch;
  return resolve(read_settings(scratch.write("a.yaml", yaml)));
}

Config preset(const std::string& name) {
  return resolve(read_settings(source_file("configs") / name));
}

}  // namespace

TEST_CASE("a wrong configuration is refused, with the place and the cause") {
  const auto [yaml, place, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"model:\n  d_modle: 64\n", "a.yaml:2", "did you mean 'model.d_model'"},
      {"trainig:\n  seed: 1\n", "a.yaml:2", "did you mean 'training.seed'"},
      {"training:\n  dropout: 0.1\n", "a.yaml:2", "did you mean 'model.dropout'"},
      {"model:\n  heads: 4\n  heads: 8\n", "a.yaml:3", "twice, first on line 2"},
      {"model: {heads: 4}\nmodel: {d_ff: 8}\n", "a.yaml:2", "twice"},
      {"model:\n  d_model: 512\n  heads: 7\n", "a.yaml:3", "set model.d_k"},
      {"model: {dropout: 1.5}", "a.yaml:1", "from 0 to 0.99, not '1.5'"},
      {"model: {dropout: nan}", "a.yaml:1", "must be a number"},
      {"model: {heads: 2.5}", "a.yaml:1", "whole number"},
      {"training: {max_steps: 3e9}", "a.yaml:1", "at most 2147483647"},
      {"model: {norm: middle}", "a.yaml:1", "post or pre"},
      {"model: big", "a.yaml:1", "is a section"},
      {"model:\n  heads: [1, 2]\n", "a.yaml:2", "list"},
      {"model:\n  heads: 4\n d_ff: 8\n", "a.yaml:3", "not valid YAML"},
      {"just some text", "a.yaml:1", "key: value"},
      {"extends: a.yaml", "a.yaml:1", "circle"},
      {"extends: absent.yaml", "a.yaml:1", "absent.yaml"},
      {"a: &a {b: *a}", "a.yaml:1", "nested too deeply"},
  }));
  CHECK_THAT(refusal([&] { config_of(yaml); }), has(place) && has(cause));
}

TEST_CASE("a value is read by its key's type") {
  const Config config = config_of(
      "data: {src_lang: no, tgt_lang: 007}\n"
      "model: {heads: 7, d_k: 16}\n"
      "training: {adam_epsilon: 1e-9, batch_tokens: 25_000, max_steps: 1e5, group_by_length: yes}");
  CHECK(config.data.src_lang == "no");
  CHECK(config.data.tgt_lang == "007");
  CHECK(config.model.value_width() == 16);
  CHECK(config.training.adam_epsilon == 1e-9);
  CHECK(config.training.batch_tokens == 25'000);
  CHECK(config.training.max_steps == 100'000);
  CHECK(config.training.group_by_length);
}

TEST_CASE("a list is read from a sequence or from text, and written in one form") {
  const Config config = config_of(
      "model: {decoder_attention: [delta, window], encoder_attention: latent routed,\n"
      "        pruned_heads: 'cross.1.2, decoder.1.0'}");
  CHECK(config.model.decoder_attention == std::vector{Mechanism::delta, Mechanism::window});
  CHECK(config.model.pruned_heads ==
        std::vector<HeadId>{{{Place::cross, 1}, 2}, {{Place::decoder, 1}, 0}});
  CHECK_THAT(to_yaml(config), has("  encoder_attention: \"latent,routed\"\n") &&
                                  has("  pruned_heads: \"cross.1.2 decoder.1.0\"\n"));
  const std::string wrong = GENERATE("pruned_heads: middle.0.0", "pruned_heads: cross.0",
                                     "decoder_attention: []", "activation: gelu");
  CHECK_THAT(refusal([&] { config_of("model: {" + wrong + "}"); }),
             has("a.yaml:1") && has("must be"));
}

TEST_CASE("a file inherits, overrides come last, and paths follow the file that names them") {
  const Scratch scratch;
  scratch.write("base/a.yaml", "data: {train: {src: a.en}}\nmodel: {heads: 2, d_ff: 3, d_k: 5}");
  Settings settings = read_settings(scratch.write(
      "b.yaml", "model: {heads: 4, d_ff: 6}\nextends: base/a.yaml\ndata: {train: {tgt: a.de}}"));
  settings.push_back(parse_override("model.d_ff=9"));
  settings.push_back(parse_override("data.valid.src=x=y.en"));
  const Config config = resolve(settings);
  CHECK(std::tuple(config.model.d_k, config.model.heads, config.model.d_ff) == std::tuple(5, 4, 9));
  CHECK(config.data.train.src == scratch / "base/a.en");
  CHECK(config.data.train.tgt == scratch / "a.de");
  CHECK(config.data.valid.src == fs::current_path() / "x=y.en");

  scratch.write("base/a.yaml", "extends: ../b.yaml");
  CHECK_THAT(refusal([&] { read_settings(scratch / "b.yaml"); }), has("circle"));
}

TEST_CASE("a written configuration reads back the same") {
  Config config;
  config.data.src_lang = "null";
  config.data.valid.tgt = "/a: b, \"é\" #c\\d";
  config.training.learning_rate = 1.0 / 3e7;
  config.model.norm = NormPlacement::pre;
  const Config copy = config_of(to_yaml(config));
  CHECK(copy.data.valid.tgt == config.data.valid.tgt);
  CHECK(copy.training.learning_rate == config.training.learning_rate);
  CHECK(to_yaml(copy) == to_yaml(config));
}

TEST_CASE("every preset is valid, and the paper's are the paper's") {
  for (const auto& entry : fs::directory_iterator(source_file("configs"))) {
    if (entry.is_regular_file()) CHECK_NOTHROW(preset(entry.path().filename()));
  }
  const auto [name, d_model, heads, dropout, steps, averaged, vocabulary] =
      GENERATE(table<std::string, int, int, double, int, int, int>({
          {"wmt14-en-de-base.yaml", 512, 8, 0.1, 100'000, 5, 37'000},
          {"wmt14-en-de-big.yaml", 1024, 16, 0.3, 300'000, 20, 37'000},
          {"wmt14-en-fr-base.yaml", 512, 8, 0.1, 100'000, 5, 32'000},
          {"wmt14-en-fr-big.yaml", 1024, 16, 0.1, 300'000, 20, 32'000},
      }));
  const auto [data, tokenizer, model, training, decoding] = preset(name);
  CHECK(std::tuple(model.encoder_layers, model.decoder_layers, model.d_model, model.d_ff,
                   model.heads) == std::tuple(6, 6, d_model, 4 * d_model, heads));
  CHECK(std::tuple(model.dropout, model.norm, tokenizer.vocab_size) ==
        std::tuple(dropout, NormPlacement::post, vocabulary));
  CHECK(std::tuple(training.max_steps, training.average_checkpoints, training.batch_tokens,
                   training.warmup_steps) == std::tuple(steps, averaged, 25'000, 4000));
  CHECK(std::tuple(training.learning_rate, training.adam_beta2, training.label_smoothing,
                   training.clip_norm) == std::tuple(0, 0.98, 0.1, 0));
  CHECK(std::tuple(decoding.beam, decoding.length_penalty, decoding.max_extra_tokens) ==
        std::tuple(4, 0.6, 50));
}

TEST_CASE("the configuration reference is up to date") {
  const fs::path page = source_file("docs/configuration.md");
  std::string text = read_file(page);
  if (std::getenv("TOLK_UPDATE_DOCS") != nullptr) {
    write_file(page, text = text.substr(0, text.find("| Key |")) + options_as_markdown());
  }
  INFO("run this test with TOLK_UPDATE_DOCS=1 to rewrite the table");
  CHECK(text.ends_with(options_as_markdown()));
}

}  // namespace tolk::test
