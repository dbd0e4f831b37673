#include "sweeps/sweep.h"

#include "config/config.h"
#include "support/files.h"
#include "support/refusal.h"

namespace tolk::test {

TEST_CASE("every variant of the shipped sweeps is valid, and differs from its base") {
  for (const Path& file : fs::recursive_directory_iterator(source_file("configs/sweeps"))) {
    if (fs::is_directory(file)) continue;
    const Sweep sweep = read_sweep(file, {});
    REQUIRE(sweep.variants.size() > 2);
    const std::string base = to_yaml(resolve(sweep.variants.front().settings));
    for (size_t i = 1; i < sweep.variants.size(); ++i)
      CHECK(to_yaml(resolve(sweep.variants[i].settings)) != base);
  }
}

TEST_CASE("a variant's keys go before the command line's, and those before the base's") {
  const Scratch scratch;
  scratch.write("base.yaml", "model: {heads: 2, d_ff: 5, dropout: 0.3}");
  const Sweep sweep = read_sweep(
      scratch.write("sweep.yaml",
                    "base: base.yaml\nseeds: [2, 1]\nvariants:\n  a.1: {model.heads: 4, seeds: 7}"),
      {parse_override("model.heads=1"), parse_override("model.d_ff=6")});
  const ModelOptions model = resolve(sweep.variants.at(1).settings).model;
  CHECK(std::tuple(model.heads, model.d_ff, model.dropout) == std::tuple(4, 6, 0.3));
  CHECK(sweep.variants[0].seeds == std::vector{1, 2});
  CHECK(sweep.variants[1].seeds == std::vector{7});
}

TEST_CASE("attention that cannot be built is refused before any work") {
  const auto why = [](const std::string& first, const std::string& second = "model.heads=2") {
    return refusal([&] { resolve({parse_override(first), parse_override(second)}); });
  };
  CHECK_THAT(why("model.decoder_attention=standard,windw"), has("window") && has("windw"));
  CHECK_THAT(why("model.encoder_attention=delta"), has("model.decoder_attention"));
  CHECK_THAT(why("model.encoder_attention=routed"), has("model.routed_heads"));
  CHECK_THAT(why("model.encoder_attention=local_global", "model.heads=1"),
             has("model.local_heads"));
  CHECK_THAT(why("model.pruned_heads=cross.0.2"), has("cross.0.2"));
  CHECK_THAT(why("model.pruned_heads=cross.0.0 cross.0.1"), has("no head"));
}

}  // namespace tolk::test
